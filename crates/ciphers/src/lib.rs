//! Fast symmetric ciphers and their modes, chosen by name at run time.
