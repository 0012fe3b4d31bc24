// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/failure.h"

/// Why the kernel refuses the module, or would. doctor and a failed load share these words.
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

struct LoadFacts {
    std::string kernel;
    std::optional<ModuleFile> file;
    std::string named_file;     ///< $KCMPING_KO.
    std::string signature_rule; ///< What makes the kernel insist on signatures, if anything does.
    std::vector<std::string> keys; ///< Those of the kernel that this user can see.

    /// After an attempt to load it: what modprobe or insmod said, and what the kernel logged.
    std::string complaint;
    std::vector<std::string> log;
};

/// Nothing if no attempt has failed and there is no reason why one should.
std::optional<Failure> load_obstacle(const LoadFacts& facts);

/// Nothing if a loaded module of that release and interface suits this tool.
std::optional<Failure> interface_mismatch(const std::string& version, const std::string& interface);

} // namespace kcmping
