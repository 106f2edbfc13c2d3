"""What a model is, its file, and the migrations of every stored format."""
