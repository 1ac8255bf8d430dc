xof 0303txt 0032
template TextureFilename {
  <A42790E1-7810-11cf-8F52-0040333594A3>
  STRING filename;
}
// TextureFilename { "old.png"; }
Material Cloth {
  1.0; 1.0; 1.0; 1.0;; 0.0; 0.0; 0.0; 0.0;; 0.0; 0.0; 0.0;;
  TextureFileName Diffuse { "cloth.png"; }
}
