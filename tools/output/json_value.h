// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "base/units.h"

#include <nlohmann/json.hpp>

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
    static void to_json(nlohmann::ordered_json& json, const std::optional<Value>& value)
    {
        json = value ? nlohmann::ordered_json(*value) : nlohmann::ordered_json();
    }
};

/// What all the writers of JSON share.
namespace kcmping {

using OrderedJson = nlohmann::ordered_json;

constexpr int json_schema = 1;

NLOHMANN_JSON_SERIALIZE_ENUM(Unit, {{Unit::ns, "ns"},
                                    {Unit::bytes_per_second, "bytes_per_second"},
                                    {Unit::per_second, "ops_per_second"}})

inline OrderedJson text_or_null(const std::string& text)
{
    return text.empty() ? OrderedJson() : OrderedJson(text);
}

/// On one line of ASCII, with no newline.
inline std::string json_text(const OrderedJson& json)
{
    return json.dump(-1, ' ', true, OrderedJson::error_handler_t::replace);
}

} // namespace kcmping
