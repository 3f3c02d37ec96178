/* ASan sees no read that runs past the end of a mapped file into the rest of its page. So the
 * linker sends the project's calls here, where that rest is poisoned. */
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

void *__real_mmap(void *place, size_t size, int protection, int flags, int fd, off_t offset);
void *__wrap_mmap(void *place, size_t size, int protection, int flags, int fd, off_t offset);
int __real_munmap(void *bytes, size_t size);
int __wrap_munmap(void *bytes, size_t size);

static size_t rest_of_page(size_t size)
{
    return -size % (size_t)getpagesize();
}

void *__wrap_mmap(void *place, size_t size, int protection, int flags, int fd, off_t offset)
{
    char *bytes = __real_mmap(place, size, protection, flags, fd, offset);
    if (fd >= 0 && bytes != MAP_FAILED)
        ASAN_POISON_MEMORY_REGION(bytes + size, rest_of_page(size));
    return bytes;
}

int __wrap_munmap(void *bytes, size_t size)
{
    ASAN_UNPOISON_MEMORY_REGION(bytes, size + rest_of_page(size));
    return __real_munmap(bytes, size);
}
