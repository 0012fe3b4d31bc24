// SPDX-License-Identifier: GPL-2.0-only
#include "base/exhaustion.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

namespace kcmping {
namespace {

// If even the exception cannot be allocated, std::terminate() has only this to go by.
std::atomic<bool> memory_ran_out;
std::terminate_handler default_terminate;

} // namespace

void exit_plainly_without_memory()
{
    std::set_new_handler([] {
        memory_ran_out = true;
        throw std::bad_alloc();
    });
    default_terminate = std::set_terminate([] {
        if (!memory_ran_out)
            default_terminate();
        std::fprintf(stderr, "kcmping: %s\n", out_of_memory);
        std::_Exit(EXIT_FAILURE);
    });
}

} // namespace kcmping
