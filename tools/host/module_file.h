// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/failure.h"

/// kcmping.ko as a file: what it is, loading it, and why the kernel refuses it or would.
namespace kcmping {

/// A kcmping.ko, and how it fits the running kernel.
struct ModuleFile {
    std::string path;
    std::string version;
    std::string built_for; ///< The kernel's release.
    std::string signer;    ///< Empty if it is not signed.
    /// The symbols whose versions differ from this host's, and the file that has the first.
    std::vector<std::string> mismatches;
    std::string exporter;
    std::vector<std::string> missing_modules;
};

/// What decides whether the running kernel takes a module.
struct Kernel {
    std::string release;
    std::string signature_rule;    ///< What makes it insist on signatures, if anything does.
    std::vector<std::string> keys; ///< The lines of /proc/keys that this user can see.
};

Kernel running_kernel();
/// Whether a module of that name is loaded, built in or installed.
bool kernel_has_module(const std::string& name);

/// The installed file, and then the one that $KCMPING_KO names, as far as they exist. Any user may
/// ask, and nothing is changed.
std::vector<ModuleFile> find_module_files();
/// The failure to report if that finds none.
Failure no_module_file();

/// Loads the file and the modules that it depends on. Returns 0 or an errno.
int insert_module(const ModuleFile& file);

/// Why the kernel refused the file with that errno. For 0, why it would refuse it, if it would.
std::optional<Failure> load_failure(const Kernel& kernel, const ModuleFile& file, int error = 0);

} // namespace kcmping
