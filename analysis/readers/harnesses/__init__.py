"""What evaluation harnesses write: a module for each, which turns its files into `Run`s."""
