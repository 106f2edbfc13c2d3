"""The networks, the model file, and a model as a player. Only this folder needs PyTorch."""
