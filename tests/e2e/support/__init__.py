"""What the end-to-end tests share. The fixtures that hand it out are in conftest.py."""
