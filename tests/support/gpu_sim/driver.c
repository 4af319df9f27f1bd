/* A simulated NVIDIA driver for tests: the public device-query calls of libcuda and NVML.
 * It runs no kernels. Its settings:
 *   GPU_SIM_PROCESSES=FILE  lines of "card pid mib", read at each query
 *   GPU_SIM_LOAD=N          the load of a card that has a process, in per cent; 90 unless set
 *   GPU_SIM_UNLISTED=N      1 lists no process, 2 refuses the query, 3 lists them without their memory
 *   GPU_SIM_DESKTOP=1       each card has a graphics process
 *   GPU_SIM_MIG=1           NVML splits card 1 into instances 0 and 2, which are cards 2 and 3 in FILE
 *   GPU_SIM_THROTTLE=N      the bitmask of throttle reasons
 *   GPU_SIM_TWINS=1         both cards are of one model
 *   GPU_SIM_INIT_ERROR=N    nvmlInit fails with that code */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CARDS = 2, INSTANCES = 2, MIB = 1024 * 1024 };

static const struct {
    const char *name, *uuid;
    unsigned bus, mib;
} cards[CARDS + INSTANCES] = { /* PCI order, which is NVML's order */
    {"Simulated RTX 3090", "GPU-11111111-1111-1111-1111-111111111111", 0x01, 24576},
    {"Simulated RTX A6000", "GPU-22222222-2222-2222-2222-222222222222", 0x41, 49140},
    {"Simulated RTX A6000 MIG 1g.6gb", "MIG-33333333-3333-3333-3333-333333333333", 0x41, 6144},
    {"Simulated RTX A6000 MIG 1g.6gb", "MIG-44444444-4444-4444-4444-444444444444", 0x41, 6144},
};

static int setting(const char *name, int fallback) {
    const char *text = getenv(name);
    return text ? atoi(text) : fallback;
}

static const char *model(int card) { return cards[setting("GPU_SIM_TWINS", 0) ? 0 : card].name; }

/* ---- libcuda: CUDA_VISIBLE_DEVICES is read once, at the first cuInit ---- */

enum { CUDA_NOT_INITIALIZED = 3, CUDA_NO_DEVICE = 100, CUDA_BAD_DEVICE = 101, CUDA_UNSUPPORTED = 801 };

static int visible[CARDS], visible_count = -1;

static int card_at(int ordinal) { /* by default CUDA puts the fastest card first */
    const char *order = getenv("CUDA_DEVICE_ORDER");
    int by_bus = setting("GPU_SIM_TWINS", 0) || (order && !strcmp(order, "PCI_BUS_ID"));
    return by_bus ? ordinal : CARDS - 1 - ordinal;
}

static int card_named(const char *entry) {
    char *end;
    long ordinal = strtol(entry, &end, 10);
    if (end != entry) return ordinal >= 0 && ordinal < CARDS ? card_at(ordinal) : -1;
    for (int card = 0; card < CARDS; card++)
        if (strlen(entry) > 4 && !strncmp(cards[card].uuid, entry, strlen(entry))) return card;
    return -1;
}

int cuInit(unsigned flags) {
    if (visible_count < 0) {
        const char *mask = getenv("CUDA_VISIBLE_DEVICES");
        char *entries = strdup(mask ? mask : "0,1"), *rest;
        visible_count = 0;
        for (char *entry = strtok_r(entries, ",", &rest); entry && visible_count < CARDS;
             entry = strtok_r(NULL, ",", &rest)) {
            int card = card_named(entry);
            if (card < 0) break; /* an invalid entry hides itself and all after it */
            visible[visible_count++] = card;
        }
        free(entries);
    }
    return visible_count ? 0 : CUDA_NO_DEVICE;
}

int cuDriverGetVersion(int *version) { *version = 12040; return 0; }

int cuDeviceGetCount(int *count) {
    if (visible_count <= 0) return CUDA_NOT_INITIALIZED;
    *count = visible_count;
    return 0;
}

int cuDeviceGet(int *device, int ordinal) {
    if (ordinal < 0 || ordinal >= visible_count) return CUDA_BAD_DEVICE;
    *device = ordinal;
    return 0;
}

int cuDeviceGetName(char *name, int size, int device) {
    if (device < 0 || device >= visible_count) return CUDA_BAD_DEVICE;
    snprintf(name, size, "%s", model(visible[device]));
    return 0;
}

int cuGetExportTable(const void **table, const void *id) { return CUDA_UNSUPPORTED; }

/* ---- NVML: sees every card, whatever CUDA_VISIBLE_DEVICES says ---- */

enum { NVML_BAD_ARGUMENT = 2, NVML_UNSUPPORTED = 3, NVML_NOT_FOUND = 6, NVML_TOO_SMALL = 7 };

typedef size_t Handle; /* card + 1 */
typedef struct { unsigned long long total, free, used; } Memory;
typedef struct { char legacy[16]; unsigned domain, bus, device, id, subsystem; char bus_id[32]; } Pci;
typedef struct { unsigned pid; unsigned long long bytes; unsigned gpu_instance, compute_instance; } Process;

static int put(char *out, unsigned size, const char *text) { snprintf(out, size, "%s", text); return 0; }

static unsigned read_processes(Handle handle, Process *out, unsigned room) {
    const char *path = getenv("GPU_SIM_PROCESSES");
    FILE *file = path ? fopen(path, "r") : NULL;
    unsigned card, pid, mib, count = 0;
    if (!file) return 0;
    while (fscanf(file, "%u %u %u", &card, &pid, &mib) == 3) {
        if (card != handle - 1) continue;
        if (count < room) out[count] = (Process){pid, (unsigned long long)mib * MIB, ~0u, ~0u};
        count++;
    }
    fclose(file);
    return count;
}

int nvmlInitWithFlags(unsigned flags) { return setting("GPU_SIM_INIT_ERROR", 0); }
int nvmlInit_v2(void) { return nvmlInitWithFlags(0); }
int nvmlInit(void) { return nvmlInitWithFlags(0); }
int nvmlShutdown(void) { return 0; }
const char *nvmlErrorString(int code) { return "Simulated NVML error"; }
int nvmlSystemGetDriverVersion(char *out, unsigned size) { return put(out, size, "550.54.15"); }
int nvmlSystemGetCudaDriverVersion(int *version) { return cuDriverGetVersion(version); }
int nvmlSystemGetCudaDriverVersion_v2(int *version) { return cuDriverGetVersion(version); }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = CARDS; return 0; }

int nvmlDeviceGetHandleByIndex_v2(unsigned index, Handle *handle) {
    *handle = index + 1;
    return index < CARDS ? 0 : NVML_BAD_ARGUMENT;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, Handle *handle) {
    int card = strncmp(uuid, "GPU-", 4) ? -1 : card_named(uuid);
    *handle = card + 1;
    return card < 0 ? NVML_BAD_ARGUMENT : 0;
}

int nvmlDeviceGetIndex(Handle h, unsigned *index) { *index = h - 1; return 0; }
int nvmlDeviceGetName(Handle h, char *out, unsigned size) { return put(out, size, model(h - 1)); }
int nvmlDeviceGetUUID(Handle h, char *out, unsigned size) { return put(out, size, cards[h - 1].uuid); }
int nvmlDeviceGetCudaComputeCapability(Handle h, int *major, int *minor) { *major = 8; *minor = 6; return 0; }
int nvmlDeviceGetTemperature(Handle h, int sensor, unsigned *celsius) { *celsius = 41; return 0; }
int nvmlDeviceGetClockInfo(Handle h, int clock, unsigned *mhz) { *mhz = 1695; return 0; }
int nvmlDeviceGetMaxClockInfo(Handle h, int clock, unsigned *mhz) { *mhz = 2100; return 0; }

static int is_split(Handle h) { return h == 2 && setting("GPU_SIM_MIG", 0); }

int nvmlDeviceGetMigMode(Handle h, unsigned *current, unsigned *pending) {
    *current = *pending = 1;
    return is_split(h) ? 0 : NVML_UNSUPPORTED;
}

int nvmlDeviceGetMaxMigDeviceCount(Handle h, unsigned *count) { *count = is_split(h) ? 7 : 0; return 0; }

int nvmlDeviceGetMigDeviceHandleByIndex(Handle h, unsigned index, Handle *instance) {
    if (!is_split(h)) return NVML_UNSUPPORTED;
    *instance = CARDS + 1 + index / 2;
    return index == 0 || index == 2 ? 0 : NVML_NOT_FOUND;
}

int nvmlDeviceGetPowerUsage(Handle h, unsigned *milliwatts) { /* cards differ in what they report */
    *milliwatts = 30000;
    return h == 1 ? NVML_UNSUPPORTED : 0;
}

int nvmlDeviceGetCurrentClocksEventReasons(Handle h, unsigned long long *reasons) {
    if (h > CARDS) return NVML_BAD_ARGUMENT;
    *reasons = setting("GPU_SIM_THROTTLE", 0);
    return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(Handle h, unsigned long long *reasons) {
    return nvmlDeviceGetCurrentClocksEventReasons(h, reasons);
}

int nvmlDeviceGetPciInfo_v3(Handle h, Pci *pci) {
    *pci = (Pci){.bus = cards[h - 1].bus};
    snprintf(pci->legacy, sizeof pci->legacy, "0000:%02X:00.0", pci->bus & 0xff);
    snprintf(pci->bus_id, sizeof pci->bus_id, "00000000:%02X:00.0", pci->bus & 0xff);
    return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(Handle h, unsigned *count, Process *processes) {
    unsigned room = processes ? *count : 0;
    int unlisted = setting("GPU_SIM_UNLISTED", 0);
    if (unlisted == 2) return NVML_UNSUPPORTED;
    *count = unlisted == 1 ? 0 : read_processes(h, processes, room);
    for (unsigned i = 0; unlisted == 3 && i < *count && i < room; i++) processes[i].bytes = ~0ull;
    return *count > room ? NVML_TOO_SMALL : 0;
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(Handle h, unsigned *count, Process *processes) {
    *count = setting("GPU_SIM_DESKTOP", 0);
    if (*count && !processes) return NVML_TOO_SMALL;
    if (*count) processes[0] = (Process){1, 200ull * MIB, ~0u, ~0u};
    return 0;
}

int nvmlDeviceGetUtilizationRates(Handle h, unsigned percent[2]) {
    if (is_split(h) || h > CARDS) return NVML_UNSUPPORTED;
    percent[0] = percent[1] = read_processes(h, NULL, 0) ? setting("GPU_SIM_LOAD", 90) : 0;
    return 0;
}

int nvmlDeviceGetMemoryInfo(Handle h, Memory *memory) {
    Process processes[64];
    unsigned count = read_processes(h, processes, 64);
    *memory = (Memory){.total = (unsigned long long)cards[h - 1].mib * MIB};
    for (unsigned i = 0; i < count && i < 64; i++) memory->used += processes[i].bytes;
    memory->free = memory->total - memory->used;
    return 0;
}
