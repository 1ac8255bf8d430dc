#pragma once

// These become instructions, or calls into the `libm` that Rust links on this target.
double ceil(double);
double fabs(double);
double floor(double);
double log(double);
double log10(double);
double pow(double, double);
float expf(float);
float logf(float);
float sqrtf(float);
