#include <pthread.h>

#include "check.h"

#define STONE "materials/stone.material"

static SkSession *session;
static SkClient *editor, *viewer;
static char *claim;

// What the callbacks saw, on the session's thread.
static struct {
    pthread_mutex_t lock;
    pthread_cond_t signal;
    int outside, saves;
    bool vetoes, saw_stone, was_kept_from_waiting, could_resolve;
} seen = {.lock = PTHREAD_MUTEX_INITIALIZER, .signal = PTHREAD_COND_INITIALIZER};

static void on_message(void *user, const SkMessage *message) {
    pthread_mutex_lock(user);
    if (strstr(sk_message_text(message), "\"cause\":\"outside\"")) {
        seen.outside++;
        seen.was_kept_from_waiting = sk_client_call(viewer, "status", NULL, NULL, NULL) == SK_INVALID &&
                                     sk_session_close(session, NULL) == SK_INVALID;
        pthread_cond_signal(&seen.signal);
    }
    pthread_mutex_unlock(user);
}

static void validate(void *user, const SkReview *review, SkProblems *verdict) {
    const SkFiles *files = review->files;
    pthread_mutex_lock(user);
    SkScene *scene;
    seen.could_resolve = sk_scene_resolve(session, NULL, &scene, NULL) == SK_OK && review->revision > 1;
    sk_scene_free(scene);
    seen.saves++;
    seen.saw_stone = sk_files_count(files) == 1 && is(sk_files_get(files, 0)->path, STONE);
    // A slip in the code must still veto.
    if (seen.vetoes) sk_problems_add(verdict, SK_SEVERITY_WARNING, "too-shiny", "it is too shiny", NULL, NULL, NULL);
    pthread_mutex_unlock(user);
}

static SkStatus claimed(const char *method, const char *more) {
    char params[512];
    snprintf(params, sizeof params, "{\"claim\": \"%s\"%s}", claim, more);
    return sk_client_call(editor, method, params, NULL, &problems);
}

static SkStatus polish(const char *roughness) {
    char edits[400];
    snprintf(edits, sizeof edits,
             ", \"edits\": {\"protocol\": \"scenekeep.edit\", \"version\": 1, \"operation\": \"edit\", \"changes\": [{\"path\":"
             "\"../" STONE "\", \"patch\": [{\"op\": \"replace\", \"path\": \"/values/roughness\", \"value\": %s}]}]}",
             roughness);
    return claimed("edit", edits);
}

static bool stone_has(const char *words) {
    size_t size;
    char *text = read_file("courtyard/" STONE, &size);
    bool has = strstr(text, words);
    free(text);
    return has;
}

static void start(uint64_t flags) {
    SkSessionOptions options = {sizeof options, flags, NULL, "rescued", validate, &seen.lock};
    SkMessage *response;
    OK(sk_session_open("courtyard/prefabs/bench.prefab", &options, &session, &problems));
    OK(sk_client_connect(session, NULL, NULL, &editor, &problems));
    FAILS(sk_client_call(editor, "hello", "{\"protocol\": 1}", &response, &problems), "unsupported");
    CHECK(was(sk_json_get(sk_message_text(response), "/error/code"), "-32001"));
    sk_message_free(response);
    OK(sk_client_call(editor, "hello", "{\"protocol\": 2}", NULL, &problems));
    OK(sk_client_call(editor, "claim", NULL, &response, &problems));
    sk_string_free(claim);
    claim = sk_json_get(sk_message_text(response), "/result/claim");
    sk_message_free(response);
}

static void *ask_often(void *answers) {
    for (int i = 0; i < 10; i++) *(int *)answers += sk_client_call(viewer, "status", NULL, NULL, NULL) == SK_OK;
    return NULL;
}

static void another_client_looks_on(void) {
    OK(sk_client_connect(session, on_message, &seen.lock, &viewer, &problems));
    OK(sk_client_call(viewer, "hello", "{\"protocol\": 2}", NULL, &problems));
    FAILS(sk_client_call(viewer, "claim", NULL, NULL, &problems), "locked");
    INVALID(sk_client_call(viewer, "status", "{}, \"id\": 1", NULL, &problems), "not JSON");

    pthread_t threads[3];
    int answers[3] = {0};
    for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, ask_often, &answers[i]);
    for (int i = 0; i < 3; i++) CHECK(pthread_join(threads[i], NULL) == 0 && answers[i] == 10);

    size_t size;
    char *text = read_file("courtyard/" STONE, &size);
    memcpy(strstr(text, "Stone"), "Flint", 5);
    write_file("courtyard/" STONE, text);
    free(text);
    pthread_mutex_lock(&seen.lock);
    while (!seen.outside) pthread_cond_wait(&seen.signal, &seen.lock);
    pthread_mutex_unlock(&seen.lock);
    CHECK(seen.was_kept_from_waiting);
    sk_client_free(viewer);
}

void test_protocol(void) {
    start(SK_SESSION_NO_AUTOSAVE);
    another_client_looks_on();

    OK(sk_client_send(editor, "{\"jsonrpc\": \"2.0\", \"id\": 7, \"method\": \"convert\", \"params\": {\"to\": \"glb\"}}", &problems));
    OK(polish("0.25"));
    bool has_glb = false;
    for (SkMessage *message; (message = sk_client_poll(editor)); sk_message_free(message)) {
        SkBytes glb = sk_message_attachment(message, 0);
        has_glb |= glb.data && memcmp(glb.data, "glTF", 4) == 0 && !sk_message_attachment(message, 1).data;
    }
    CHECK(has_glb);

    seen.vetoes = true;
    FAILS(claimed("save", ""), "there is no code `too-shiny`");
    CHECK(seen.saves == 1 && seen.saw_stone && stone_has("0.85"));
    FAILS(sk_session_close(session, &problems), "kept aside: " STONE);
    FAILS(claimed("status", ""), "the session is closed");
    sk_client_free(editor);

    seen.vetoes = seen.could_resolve = false;
    start(0);
    OK(polish("0.5"));
    OK(sk_session_close(session, &problems));
    CHECK(seen.could_resolve && stone_has("0.5\n") && stone_has("Flint"));
    sk_client_free(editor);
    sk_string_free(claim);
}
