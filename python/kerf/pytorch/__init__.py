"""kerf's ops in PyTorch's terms, and the three targets that run them."""
