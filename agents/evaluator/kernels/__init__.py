"""The networks' arithmetic. `neural/network.py` and `neural/critic.py` state the same for PyTorch."""
