#include "check.h"

int checks;
SkProblems *problems;

void fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: %s\n", file, line, condition);
    exit(1);
}

bool ended(SkStatus status, SkStatus expected, const char *words) {
    const SkProblem *first = sk_problems_get(problems, 0);
    bool is_so = status == expected && (!words || (first && (is(first->code, words) || strstr(first->message, words))));
    if (!is_so) fprintf(stderr, "status %d: %s\n", status, first ? first->message : "no problem");
    sk_problems_free(problems);
    problems = NULL;
    return is_so;
}

bool is(const char *string, const char *expected) {
    return string && strcmp(string, expected) == 0;
}

bool was(char *string, const char *expected) {
    bool is_so = is(string, expected);
    if (!is_so) fprintf(stderr, "it is %s\n", string ? string : "NULL");
    sk_string_free(string);
    return is_so;
}

bool holds(SkBytes bytes, const char *expected) {
    return bytes.data && bytes.size == strlen(expected) && memcmp(bytes.data, expected, bytes.size) == 0;
}

char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    *size = (size_t)ftell(file);
    char *content = calloc(*size + 1, 1);
    rewind(file);
    CHECK(fread(content, 1, *size, file) == *size && fclose(file) == 0);
    return content;
}

void write_file(const char *path, const char *text) {
    FILE *file = fopen("next", "wb");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0 && rename("next", path) == 0);
}

int main(void) {
    test_arguments();
    test_scenes();
    test_resources();
    test_protocol();
    printf("%d checks passed.\n", checks);
    return 0;
}
