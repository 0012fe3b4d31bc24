// SPDX-License-Identifier: GPL-2.0-only
#include "host/module_file.h"

#include "base/file.h"
#include "base/text.h"
#include "host/program.h"

#include <cstdlib>
#include <map>

namespace kcmping {
namespace {

using Table = std::map<std::string, std::string>;

/// Empty if there is no such module.
Table modinfo(const std::string& module)
{
    const ProgramResult result = run_program({"modinfo", "--", module});
    Table fields;
    for (const auto& line : result.lines)
        if (const size_t colon = line.find(':'); result.succeeded && colon != std::string::npos)
            fields.emplace(line.substr(0, colon), trim(line.substr(colon + 1)));
    return fields;
}

/// Lines that start with a CRC and a symbol, as from modprobe and in Module.symvers.
Table symbol_versions(const std::vector<std::string>& lines)
{
    Table versions;
    for (const auto& line : lines)
        if (const auto columns = split(line, '\t'); columns.size() >= 2 && line.starts_with("0x"))
            versions.emplace(columns[1], columns[0]);
    return versions;
}

/// Takes the symbols that this exporter has out of those wanted, and notes any that differ.
void match_symbols(ModuleFile& file, Table& wanted, const std::string& exporter,
                   const std::vector<std::string>& exports)
{
    for (const auto& [symbol, version] : symbol_versions(exports)) {
        const auto entry = wanted.extract(symbol);
        if (entry.empty() || entry.mapped() == version)
            continue;
        if (file.mismatches.empty())
            file.exporter = exporter;
        file.mismatches.push_back(symbol);
    }
}

/// The installed modules come before the kernel's headers, since OFED replaces only the former.
void check_imports(ModuleFile& file, const std::string& dependencies, const std::string& kernel)
{
    Table wanted =
        symbol_versions(run_program({"modprobe", "--dump-modversions", file.path}).lines);
    const auto names = split(dependencies, ',');
    std::vector<std::string> command{"modinfo", "--filename", "--"};
    command.insert(command.end(), names.begin(), names.end());
    for (const auto& line : run_program(command).lines) {
        if (line.starts_with('/') && !wanted.empty())
            match_symbols(file, wanted, line,
                          run_program({"modprobe", "--show-exports", line}).lines);
        for (const auto& name : names)
            if (line.ends_with(" " + name + " not found.") && !exists("/sys/module/" + name))
                file.missing_modules.push_back(name);
    }

    auto exports =
        split(read_file("/lib/modules/" + kernel + "/build/Module.symvers").value_or(""), '\n');
    std::erase_if(exports, [](const std::string& line) {
        return line.find("\tvmlinux\t") == std::string::npos;
    });
    match_symbols(file, wanted, "", exports);
}

Table find_module(const std::string& path)
{
    Table fields = modinfo(path.empty() ? "kcmping" : path);
    if (fields.empty() && path.empty() && !named_module_file().empty())
        fields = modinfo(named_module_file());
    return fields;
}

std::optional<ModuleFile> file_from(Table fields)
{
    if (!fields.contains("vermagic"))
        return std::nullopt;
    const std::string& magic = fields["vermagic"];
    return ModuleFile{fields["filename"], fields["version"], magic.substr(0, magic.find(' ')),
                      fields["signer"]};
}

std::string signature_rule()
{
    const std::string lockdown = read_file("/sys/kernel/security/lockdown").value_or("[none]");
    if (lockdown.find("[none]") == std::string::npos)
        return "it is locked down, as under Secure Boot";
    if (read_file("/sys/module/module/parameters/sig_enforce") == "Y")
        return "Secure Boot or module.sig_enforce";
    return {};
}

std::vector<std::string> kernel_keys()
{
    auto keys = split(read_file("/proc/keys").value_or(""), '\n');
    std::erase_if(
        keys, [](const std::string& key) { return key.find(" asymmetri") == std::string::npos; });
    return keys;
}

} // namespace

std::string named_module_file()
{
    const char* path = std::getenv("KCMPING_KO");
    return path != nullptr ? path : "";
}

std::optional<ModuleFile> find_module_file()
{
    return file_from(find_module({}));
}

LoadFacts gather_load_facts(const std::string& path)
{
    Table fields = find_module(path);
    LoadFacts facts{read_file("/proc/sys/kernel/osrelease").value_or("unknown"), file_from(fields),
                    named_module_file(), signature_rule(), kernel_keys()};
    if (facts.file)
        check_imports(*facts.file, fields["depends"], facts.kernel);
    return facts;
}

bool kernel_has_module(const std::string& name)
{
    return exists("/sys/module/" + name) || !modinfo(name).empty();
}

} // namespace kcmping
