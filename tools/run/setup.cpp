// SPDX-License-Identifier: GPL-2.0-only
#include "run/setup.h"

#include "cli/place.h"
#include "cli/values.h"
#include "host/module.h"
#include "host/owned_job.h"

namespace kcmping {
namespace {

void set_port(Job& job, const Options& options, const std::string& cm)
{
    const auto own = chosen_place(options).port;
    if (!own && !options.has("port"))
        return;
    const std::string text = own ? std::to_string(*own) : options.get("port");
    set(job, options, "port", text);
    const auto port = parse_quantity(text);
    if (port && uses_port_pair(options) && cm == ib_cm &&
        job.try_write("port", std::to_string(*port + 1)))
        throw bad_value(options, "port", "must be 1 to 65534, since ib_cm takes PORT+1");
}

} // namespace

void prepare_module(const Options& options)
{
    try {
        require_module();
    } catch (const Fatal&) {
        check_syntax(options);
        throw;
    }
    clear_abandoned_jobs();
}

void set(Job& job, const Options& options, const std::string& attribute, std::string_view value)
{
    if (const auto why = job.try_write(attribute, module_value(options, attribute, value)))
        throw translate_refusal(options, *why);
}

void configure(Job& job, const Options& options, const std::string& cm)
{
    job.write("cm", cm);
    set_port(job, options, cm);
    for (const auto& [key, value] : options.values) {
        const Target target = options.option(key)->target;
        if (target == Target::job || (target == Target::ib_cm_job && cm == ib_cm))
            set(job, options, key, key == "allow" ? allowed_prefixes(options) : value);
    }
}

void launch(Job& job, const Options& options)
{
    const auto why = job.try_write("run", "1");
    // Settings that contradict each other are named; a failure to start is blamed on run.
    if (why && !(why->starts_with("run:") && job.read("state") == "failed"))
        throw translate_refusal(options, *why);
}

} // namespace kcmping
