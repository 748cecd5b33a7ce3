//! cipherlab's sealed format, other programs' recipes and safe output.
