// cook PROJECT WORLD < FILES: writes a GLB, a manifest and a package through the protocol, and a GLB from the bytes of
// FILES alone. It is C++, to show that the header is too.

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

#include "scenekeep.h"

static SkProblems *problems;

static void check(SkStatus status) {
    if (status != SK_OK) {
        std::cerr << sk_problems_get(problems, 0)->message << '\n';
        std::exit(1);
    }
    sk_problems_free(problems);
}

static void write(const char *path, SkBytes bytes) {
    std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char *>(bytes.data), bytes.size);
}

int main(int, char **arguments) {
    const std::string project = arguments[1], world = arguments[2];
    SkSession *session;
    SkClient *client;
    SkMessage *response;
    check(sk_session_open(project.c_str(), nullptr, &session, &problems));
    check(sk_client_connect(session, nullptr, nullptr, &client, &problems));
    check(sk_client_call(client, "hello", R"({"protocol": 2})", nullptr, &problems));

    const std::string convert = R"({"name": "town.glb", "source": ")" + world + "\"}";
    check(sk_client_call(client, "convert", convert.c_str(), &response, &problems));
    write("town.glb", sk_message_attachment(response, 0));
    sk_message_free(response);
    check(sk_client_call(client, "pack", nullptr, &response, &problems));
    write("town.skpack", sk_message_attachment(response, 0));
    sk_message_free(response);
    check(sk_client_call(client, "collect", nullptr, &response, &problems));
    char *manifest = sk_json_get(sk_message_text(response), "/result/text");
    std::ofstream("manifest.json", std::ios::binary) << manifest;
    sk_string_free(manifest);
    sk_message_free(response);
    sk_client_free(client);
    check(sk_session_close(session, &problems));

    SkFiles *files = sk_files_new(), *converted;
    for (std::string path; std::getline(std::cin, path);) {
        std::ifstream file(project + "/" + path, std::ios::binary);
        const std::string content{std::istreambuf_iterator<char>(file), {}};
        check(sk_files_add(files, path.c_str(), content.data(), content.size(), &problems));
    }
    check(sk_convert(files, world.c_str(), "town.glb", 0, &converted, &problems));
    write("from-bytes.glb", sk_files_get(converted, 0)->content);
    sk_files_free(converted);
    sk_files_free(files);
}
