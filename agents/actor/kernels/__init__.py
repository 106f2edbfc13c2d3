"""The compiled steps of the actor: advancing deals, describing them, and choosing picks."""
