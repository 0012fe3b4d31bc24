// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/loading.h"

/// Looking at kcmping.ko without loading it. Any user may, and nothing is changed.
namespace kcmping {

/// $KCMPING_KO, or empty.
std::string named_module_file();

/// The file that modprobe would load or else the named one, with only what modinfo says of it.
std::optional<ModuleFile> find_module_file();

/// All but the outcome of an attempt. Given a path, it is about that file.
LoadFacts gather_load_facts(const std::string& path = {});

/// Whether the module is loaded, built in or installed.
bool kernel_has_module(const std::string& name);

} // namespace kcmping
