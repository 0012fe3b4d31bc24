// SPDX-License-Identifier: GPL-2.0-only
#include "base/exhaustion.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

namespace kcmping {
namespace {

// With no memory even for the exception, there is none to tell the cause by.
std::atomic<bool> memory_ran_out;
std::terminate_handler usual_end;

} // namespace

void exit_plainly_without_memory()
{
    std::set_new_handler([] {
        memory_ran_out = true;
        throw std::bad_alloc();
    });
    usual_end = std::set_terminate([] {
        if (!memory_ran_out)
            usual_end();
        std::fprintf(stderr, "kcmping: %s\n", out_of_memory);
        std::_Exit(EXIT_FAILURE);
    });
}

} // namespace kcmping
