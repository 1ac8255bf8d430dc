//! Pixels: resizing, mipmaps, the encoders and KTX2.
