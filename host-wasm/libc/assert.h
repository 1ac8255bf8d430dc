#pragma once

// libwebp is built with NDEBUG.
#define assert(condition) ((void)0)
