"""The built-in policy and critic, compiled. Nothing here imports PyTorch.

Each decision is worked out by itself, so its result does not depend on the rest of the batch. Most
inputs of every layer are zero, and are skipped.
"""
