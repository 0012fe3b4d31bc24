// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "base/units.h"
#include "result/gates.h"
#include "tests/runs.h"

namespace kcmping {
namespace {

TEST(Text, EscapesWhatATerminalWouldObey)
{
    EXPECT_EQ(printable("a\033[2Jb\n\r\x7f"), R"(a\x1b[2Jb\x0a\x0d\x7f)");
    EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)") << "the one-character CSI";
    EXPECT_EQ(printable(std::string(1, '\0')), R"(\x00)");
}

TEST(Text, EscapesInvalidUtf8)
{
    EXPECT_EQ(printable("\xff"), R"(\xff)");
    EXPECT_EQ(printable("\xe2\x82"), R"(\xe2\x82)") << "cut short";
    EXPECT_EQ(printable("\xe0\x80\x9b"), R"(\xe0\x80\x9b)") << "an overlong ESC";
    EXPECT_EQ(printable("\xed\xa0\x80"), R"(\xed\xa0\x80)") << "a surrogate";
}

TEST(Text, KeepsValidUtf8)
{
    const std::string text = "n\u0153ud \u20ac \U0001f600";
    EXPECT_EQ(printable(text), text);
}

TEST(Text, SplitsWithoutEmptyPieces)
{
    EXPECT_THAT(split(" a  b ", ' '), ElementsAre("a", "b"));
    EXPECT_THAT(split("", ' '), IsEmpty());
}

TEST(Units, ReadsTimesOnlyWithAUnit)
{
    EXPECT_EQ(parse_time("800ns"), 800);
    EXPECT_EQ(parse_time("50us"), 50e3);
    EXPECT_EQ(parse_time("50\u00b5s"), 50e3);
    EXPECT_EQ(parse_time("2.5 ms"), 2.5e6);
    EXPECT_EQ(parse_time("1s"), 1e9);
    EXPECT_EQ(parse_time("50"), std::nullopt);
}

TEST(Units, ReadsRates)
{
    using enum Rate::Unit;
    const std::vector<std::tuple<const char*, double, Rate::Unit>> cases{
        {"10Gbit", 1.25e9, bytes},       {"10Gbit/s", 1.25e9, bytes}, {"10gbps", 1.25e9, bytes},
        {"8Mb/s", 1e6, bytes},           {"8MB/s", 8e6, bytes},       {"500MiB/s", 524288e3, bytes},
        {"1.5Mmsg/s", 15e5, operations}, {"7msg/s", 7, operations},   {"20k/s", 2e4, operations},
        {"500", 500, unstated},          {"10G", 1e10, unstated}};
    for (const auto& [text, per_second, unit] : cases) {
        const auto rate = parse_rate(text);
        ASSERT_TRUE(rate) << text;
        EXPECT_EQ(rate->per_second, per_second) << text;
        EXPECT_EQ(rate->unit, unit) << text;
    }
    for (const char* text : {"", "fast", "Gbit", "-1Gbit", "10Gbit/h", "5iB"})
        EXPECT_FALSE(parse_rate(text)) << text;
}

TEST(Units, PrintsThreeSignificantDigits)
{
    EXPECT_EQ(format_number(0), "0");
    EXPECT_EQ(format_number(0.000876), "0.000876");
    EXPECT_EQ(format_number(9.996), "10.0");
    EXPECT_EQ(format_number(1234567.8), "1234568");
    EXPECT_EQ(format_time(812), "812 ns");
    EXPECT_EQ(format_time(999'600), "1.00 ms");
    EXPECT_EQ(format_time(-41'200), "-41.2 us");
    EXPECT_EQ(format_time(604'800e9), "604800 s");
}

TEST(Units, PrintsSizesExactly)
{
    EXPECT_EQ(format_size(65536), "64 KiB");
    EXPECT_EQ(format_size(65537), "65537 B");
    EXPECT_EQ(format_size(8 << 20), "8 MiB");
}

} // namespace
} // namespace kcmping
