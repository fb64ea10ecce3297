/* Misuses libaquarium in each way that its header allows, and prints the envelopes. */
#include <aquarium.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void show(char *envelope) {
    puts(envelope);
    aquarium_free(envelope);
}

static void kill_the_helper(void) {
    char path[64];
    int helper = 0;
    siginfo_t ended;
    snprintf(path, sizeof path, "/proc/self/task/%d/children", getpid());
    FILE *children = fopen(path, "r");
    if (!children || fscanf(children, "%d", &helper) != 1) _exit(3);
    kill(helper, SIGKILL);
    waitid(P_PID, helper, &ended, WEXITED | WNOWAIT);
}

int main(void) {
    const char *bad_options[] = {"{\"program\": \"/no/such\"}", "[", "{\"ceiling\": \"L9\"}"};
    char *error;
    for (int i = 0; i < 3; i++) {
        if (aquarium_open(bad_options[i], &error) || aquarium_open(bad_options[i], NULL)) return 1;
        show(error);
    }
    aquarium *handle = aquarium_open(NULL, &error);
    if (!handle || error || aquarium_abi_version() != AQUARIUM_ABI_VERSION) return 2;
    show(aquarium_call(NULL, "agent_session_status", NULL));
    show(aquarium_call(handle, NULL, NULL));
    show(aquarium_call(handle, "agent_clik", "{}"));
    show(aquarium_call(handle, "agent_type", "{\"text\": \"\xff\"}"));
    show(aquarium_call(handle, "agent_type", "{\n"));
    /* As deep as the library reads, which is deeper than its helper does. */
    char nested[2 * 127 + 1] = {0};
    memset(memset(nested, ']', 2 * 127), '[', 127);
    show(aquarium_call(handle, "agent_type", nested));
    show(aquarium_call(handle, "agent_session_status", "{\n}"));
    kill_the_helper();
    show(aquarium_call(handle, "agent_session_status", NULL));
    show(aquarium_call(handle, "agent_session_status", NULL));
    aquarium_close(handle);
    aquarium_close(NULL);
    aquarium_free(NULL);
    return 0;
}
