"""Rules, their classes, what is claimed of them, and the certificates for those claims."""
