// SPDX-License-Identifier: GPL-2.0-only
#include "result/loading.h"

#include "base/text.h"
#include "base/units.h"

#include <algorithm>
#include <fmt/core.h>

namespace kcmping {
namespace {

constexpr const char* rebuild =
    "build it for this kernel, with \"make && make install\" or \"dkms autoinstall\"";

bool mentions(std::string_view text, std::string_view phrase)
{
    return text.find(phrase) != std::string_view::npos;
}

/// The word after the phrase, from each line of the log that has it.
std::vector<std::string> logged_after(const LoadFacts& facts, std::string_view phrase)
{
    std::vector<std::string> words;
    for (const auto& line : facts.log) {
        if (const size_t start = line.find(phrase); start != std::string::npos) {
            const std::string rest = line.substr(start + phrase.size());
            words.push_back(rest.substr(0, rest.find(' ')));
        }
    }
    return words;
}

std::string some_of(const std::vector<std::string>& symbols)
{
    if (symbols.size() == 1)
        return symbols.front();
    return fmt::format("{} and {}", symbols.front(),
                       format_count(symbols.size() - 1, "other symbol"));
}

Failure missing_file(const LoadFacts& facts)
{
    std::string message = "kcmping.ko is not installed for Linux " + facts.kernel;
    if (!facts.named_file.empty())
        message += fmt::format(", and KCMPING_KO ({}) is not a module", facts.named_file);
    return {"no_module", message,
            "install kcmping-dkms with this kernel's headers, or run \"make && make install\"; to "
            "use it without installing, set KCMPING_KO to the path of kcmping.ko"};
}

std::optional<std::string> signature_fault(const LoadFacts& facts, const ModuleFile& file)
{
    const bool insists = !facts.signature_rule.empty();
    const auto is_its_key = [&](const std::string& key) { return mentions(key, file.signer); };
    if (insists && file.signer.empty())
        return fmt::format("{} is not signed, and the kernel takes only signed modules ({})",
                           file.path, facts.signature_rule);
    if (insists && !facts.keys.empty() && std::ranges::none_of(facts.keys, is_its_key))
        return fmt::format("{} is signed by \"{}\", a key that the kernel does not trust ({})",
                           file.path, file.signer, facts.signature_rule);
    // EKEYREJECTED, ENOKEY and EBADMSG; lockdown gives EPERM.
    if (mentions(facts.complaint, "Key was rejected") ||
        mentions(facts.complaint, "key not avail") || mentions(facts.complaint, "Bad message") ||
        (insists && !logged_after(facts, "unsigned module loading").empty()))
        return fmt::format("the kernel rejected the signature of {}: it is damaged, or its key is "
                           "not trusted",
                           file.path);
    return std::nullopt;
}

std::optional<Failure> version_fault(const LoadFacts& facts, const ModuleFile& file)
{
    auto symbols = logged_after(facts, "kcmping: disagrees about version of symbol ");
    if (symbols.empty())
        symbols = file.mismatches;
    // With symbol versions that agree, a module of another release does load.
    if (file.built_for != facts.kernel &&
        (!symbols.empty() || mentions(facts.complaint, "Invalid module format") ||
         mentions(facts.complaint, "Exec format error")))
        return Failure{"wrong_kernel",
                       fmt::format("{} was built for Linux {}, and this is {}", file.path,
                                   file.built_for, facts.kernel),
                       rebuild};
    if (symbols.empty())
        return std::nullopt;
    return Failure{"symbol_mismatch",
                   fmt::format("{} disagrees with {} about the version of {}", file.path,
                               file.exporter.empty() ? "the running kernel" : file.exporter,
                               some_of(symbols)),
                   "build it again, against the RDMA modules that this host loads: MLNX_OFED and "
                   "DOCA-OFED replace the kernel's, so install their headers first, and reboot "
                   "if they have changed since they were loaded"};
}

std::optional<Failure> dependency_fault(const LoadFacts& facts, const ModuleFile& file)
{
    auto missing = file.missing_modules;
    if (missing.empty())
        missing = logged_after(facts, "kcmping: Unknown symbol ");
    if (missing.empty())
        return std::nullopt;
    return Failure{
        "no_module",
        fmt::format("{} needs {}, which this kernel lacks", file.path,
                    file.missing_modules.empty() ? some_of(missing) : join(missing, ", ")),
        "install the kernel's RDMA modules (linux-modules-extra on Ubuntu), or use a "
        "kernel with CONFIG_INFINIBAND_ADDR_TRANS and CONFIG_CONFIGFS_FS"};
}

} // namespace

std::optional<Failure> load_obstacle(const LoadFacts& facts)
{
    if (!facts.file)
        return missing_file(facts);
    const ModuleFile& file = *facts.file;
    if (const auto fault = signature_fault(facts, file))
        return Failure{"bad_signature", *fault,
                       "sign it with the kernel's scripts/sign-file, as DKMS does by itself, then "
                       "enrol the key with \"mokutil --import\" and reboot"};
    if (auto fault = version_fault(facts, file))
        return fault;
    if (auto fault = dependency_fault(facts, file))
        return fault;
    if (mentions(facts.complaint, "Operation not permitted"))
        return Failure{"no_privilege", facts.complaint,
                       "run it outside any container, and check that the sysctl "
                       "kernel.modules_disabled is 0"};
    if (!facts.complaint.empty())
        return Failure{"no_module", facts.complaint, "see the kernel log (\"dmesg\")"};
    return std::nullopt;
}

std::optional<Failure> interface_mismatch(const std::string& version, const std::string& interface)
{
    if (interface == std::to_string(KCMPING_INTERFACE))
        return std::nullopt;
    const bool newer = parse_count(interface) > uint64_t{KCMPING_INTERFACE};
    return Failure{"wrong_interface",
                   fmt::format("the loaded module ({}) has interface {}, and this tool ({}) needs "
                               "interface {}: the {} is too old for the other",
                               version, interface, KCMPING_VERSION, KCMPING_INTERFACE,
                               newer ? "tool" : "module"),
                   "install both from one release; an upgrade leaves the old module loaded until "
                   "its jobs are removed and \"rmmod kcmping\" is run"};
}

} // namespace kcmping
