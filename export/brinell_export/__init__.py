"""A torch module and its card to one verified ONNX file."""
