"""A deal for people, in words and pictures. Each is made from a view and events, so it cannot leak."""
