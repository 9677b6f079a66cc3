/* Stands in for an OpenACC runtime with a device, and reports one construct and a wait. */
#include <stddef.h>

#include <acc_prof.h>
#include <dlfcn.h>
#include <stdlib.h>

static acc_prof_callback callbacks[acc_ev_last];

static void add(acc_event_t event, acc_prof_callback callback, acc_register_t how)
{
    callbacks[event] = how == acc_reg ? callback : NULL;
}

static void tell(acc_event_t type, acc_event_info event)
{
    acc_prof_info profile = {
        .event_type = type, .device_type = acc_device_nvidia, .async_queue = acc_async_sync};
    if (callbacks[type])
        callbacks[type](&profile, &event, NULL);
}

static acc_event_info data(size_t bytes)
{
    return (acc_event_info){
        .data_event = {.var_name = "a", .bytes = bytes, .device_ptr = callbacks}};
}

int main(void)
{
    const char *path = getenv("ACC_PROFLIB");
    void *tool = path ? dlopen(path, RTLD_NOW) : NULL;
    if (tool)
        ((__typeof__(&acc_register_library))dlsym(tool, "acc_register_library"))(add, NULL, NULL);
    acc_event_info launch = {
        .launch_event = {
            .kernel_name = "main_7_gpu", .num_gangs = 8, .num_workers = 2, .vector_length = 32}};
    tell(acc_ev_compute_construct_start, data(0));
    tell(acc_ev_alloc, data(800));
    tell(acc_ev_enqueue_upload_start, data(800));
    tell(acc_ev_enqueue_upload_end, data(800));
    tell(acc_ev_enqueue_launch_start, launch);
    tell(acc_ev_enqueue_launch_end, launch);
    tell(acc_ev_enqueue_download_start, data(80));
    tell(acc_ev_enqueue_download_end, data(80));
    tell(acc_ev_free, data(800));
    tell(acc_ev_compute_construct_end, data(0));
    tell(acc_ev_wait_start, data(0));
    tell(acc_ev_wait_end, data(0));
}
