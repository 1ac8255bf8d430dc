// editor WORLD OUT: opens a world, adds a crate, saves, exports and packs into the folder OUT, and loads the package.
// It changes the world, so give it a copy. OUT is absolute, and is made if need be.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scenekeep.h"

static SkProblems *problems;

// Prints and frees the last call's problems. Warnings come with success too.
static void check(SkStatus status) {
    for (size_t i = 0; i < sk_problems_count(problems); i++) {
        const SkProblem *it = sk_problems_get(problems, i);
        fprintf(stderr, "%s: %s [%s]\n  %s\n", it->path, it->message, it->code, it->hint);
    }
    sk_problems_free(problems);
    if (status != SK_OK) exit(1);
}

// Makes a request, and returns one value of its response. A real editor would use its own JSON library.
static char *ask(SkClient *client, const char *method, const char *params, const char *pointer) {
    SkMessage *response;
    check(sk_client_call(client, method, params, &response, &problems));
    char *value = sk_json_get(sk_message_text(response), pointer);
    sk_message_free(response);
    return value;
}

static void show(const char *label, char *value) {
    printf("%s: %s\n", label, value);
    sk_string_free(value);
}

// The editor's own rule for what may be saved.
static void validate(void *user, const SkReview *review, SkProblems *verdict) {
    (void)user;
    for (size_t i = 0; i < sk_files_count(review->files); i++) {
        const SkFile *file = sk_files_get(review->files, i);
        if (file->content.size > 64u << 20) {
            const char *message = "the game reads at most 64 MiB";
            sk_problems_add(verdict, SK_SEVERITY_ERROR, "limit-exceeded", message, "Split it.", file->path, NULL);
        }
    }
}

static void add_crate(SkClient *client, const char *claim, const char *world) {
    // An envelope's paths start from the opened document's folder.
    const char *slash = strrchr(world, '/');
    char params[2048], *name = sk_json_quote(slash ? slash + 1 : world);
    snprintf(params, sizeof params,
             "{\"claim\": \"%s\", \"expectedRevision\": 1, \"edits\": {"
             "\"protocol\": \"scenekeep.edit\", \"version\": 1, \"operation\": \"edit\", \"label\": \"Add a crate\","
             "\"changes\": [{\"path\": %s, \"patch\": [{\"op\": \"add\", \"path\": \"/entities/0\", \"value\": {"
             "\"id\": \"crate\", \"components\": {\"transform\": {\"translation\": [4, 0.5, 2]},"
             "\"mesh\": {\"shape\": \"box\"}}}}]}]}}",
             claim, name);
    sk_string_free(name);
    show("Revision", ask(client, "edit", params, "/result/revision"));
}

static void draw(const SkSession *session) {
    SkScene *scene;
    check(sk_scene_resolve(session, NULL, &scene, &problems));
    const SkNode *first = sk_scene_node(scene, 0);
    printf("Drawing %s at (%g, %g, %g)\n", first->id, first->world[12], first->world[13], first->world[14]);
    sk_scene_free(scene);
}

static void write_out(SkClient *client, const char *method, const char *destination) {
    char params[2048], *quoted = sk_json_quote(destination);
    snprintf(params, sizeof params, "{\"destination\": %s}", quoted);
    sk_string_free(quoted);
    check(sk_client_call(client, method, params, NULL, &problems));
}

static void count_loads(void *user, const SkEvent *event) {
    *(int *)user += event->kind == SK_EVENT_LOADED;
}

// What the game does.
static void load(const char *package, const char *world) {
    int loaded = 0;
    SkResourcesOptions options = {.size = sizeof options, .on_event = count_loads, .user = &loaded};
    SkResources *resources;
    SkHandle *handle;
    check(sk_resources_new(&options, &resources, &problems));
    check(sk_resources_mount_package(resources, "/", package, NULL, &problems));
    check(sk_resources_load(resources, world, NULL, 0, &handle, &problems));
    check(sk_handle_wait(handle, &problems));
    sk_resources_dispatch(resources);

    SkValue *value = sk_handle_value(handle);
    char *json = sk_value_json(value);
    printf("Loaded %d resources\n", loaded);
    show("First entity", sk_json_get(json, "/entities/0/id"));
    sk_string_free(json);
    sk_value_free(value);
    sk_handle_free(handle);
    sk_resources_free(resources);
}

int main(int count, char **arguments) {
    if (count != 3) return fprintf(stderr, "usage: editor WORLD OUT\n"), 2;
    if (sk_abi_level() < SK_ABI_LEVEL) return fprintf(stderr, "Scenekeep %s is too old\n", sk_version()), 1;

    SkSessionOptions options = {.size = sizeof options, .flags = SK_SESSION_NO_AUTOSAVE, .validator = validate};
    SkSession *session;
    SkClient *client;
    check(sk_session_open(arguments[1], &options, &session, &problems));
    check(sk_client_connect(session, NULL, NULL, &client, &problems));
    char *world = ask(client, "hello", "{\"protocol\": 2, \"name\": \"Example\"}", "/result/workspace/opened");
    char *claim = ask(client, "claim", NULL, "/result/claim");

    add_crate(client, claim, world);
    draw(session);
    char text[1024];
    snprintf(text, sizeof text, "{\"claim\": \"%s\"}", claim);
    show("Saved", ask(client, "save", text, "/result/replaced"));

    snprintf(text, sizeof text, "%s/game", arguments[2]);
    write_out(client, "export", text);
    snprintf(text, sizeof text, "%s/game.skpack", arguments[2]);
    write_out(client, "pack", text);

    // An editor polls each frame, for `status` and for what other programs change.
    for (SkMessage *message; (message = sk_client_poll(client));) sk_message_free(message);
    sk_client_free(client);
    check(sk_session_close(session, &problems));

    load(text, world);
    sk_string_free(world);
    sk_string_free(claim);
    return 0;
}
