#pragma once

#include <stddef.h>

// Only the encoder of animations prints, and nothing links that.
#define stderr NULL
int fprintf(void *stream, const char *format, ...);
int snprintf(char *text, size_t size, const char *format, ...);
