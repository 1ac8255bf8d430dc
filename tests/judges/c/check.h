// The tests run in a folder that holds a copy of the courtyard, and its package as courtyard.skpack.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scenekeep.h"

#define CHECK(condition) ((condition) ? (void)checks++ : fail(__FILE__, __LINE__, #condition))
// These take a call whose last argument is `&problems`.
#define OK(call) CHECK(ended(call, SK_OK, NULL))
#define FAILS(call, words) CHECK(ended(call, SK_FAILED, words))
#define INVALID(call, words) CHECK(ended(call, SK_INVALID, words))

extern int checks;
extern SkProblems *problems;

void fail(const char *file, int line, const char *condition);
// Whether the status is the expected one, and the first problem has `words` as its code or in its message.
bool ended(SkStatus status, SkStatus expected, const char *words);
bool is(const char *string, const char *expected);
// The same, and frees the string.
bool was(char *string, const char *expected);
bool holds(SkBytes bytes, const char *expected);
// A file's content with a NUL after it, for `free`.
char *read_file(const char *path, size_t *size);
void write_file(const char *path, const char *text);

void test_arguments(void);
void test_protocol(void);
void test_scenes(void);
void test_resources(void);
