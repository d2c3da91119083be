"""An output folder on a file system that cannot share mapped memory, such as VirtualBox's shared folders."""

import pytest

from lab.site import tree

NO_SHARED_MAPS = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
void *mmap64(void *at, size_t size, int access, int flags, int fd, off_t offset)
{
    void *(*real)(void *, size_t, int, int, int, off_t) = dlsym(RTLD_NEXT, "mmap64");
    if (fd < 0 || !(flags & MAP_SHARED) || !(access & PROT_WRITE))
        return real(at, size, access, flags, fd, offset);
    errno = EINVAL;
    return MAP_FAILED;
}
"""


@pytest.mark.parametrize("first_has_maps", [False, True], ids=["new", "moved there"])
def test_the_state_needs_no_shared_memory(hallpass, serve, preload, first_has_maps):
    site, env = serve(tree(4)), preload(NO_SHARED_MAPS)
    assert hallpass.crawl(site.url(), env=None if first_has_maps else env).code == 0
    assert len(hallpass.run("list", hallpass.output, env=env).stdout.splitlines()) == 4
    assert hallpass.crawl(site.url(), env=env).code == 0
