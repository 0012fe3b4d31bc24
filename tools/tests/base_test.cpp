// SPDX-License-Identifier: GPL-2.0-only
#include "base/spelling.h"
#include "base/text.h"
#include "base/units.h"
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

TEST(Text, QuotesOnlyWhatAShellWouldChange)
{
    EXPECT_EQ(shell_word("server-2"), "server-2");
    EXPECT_EQ(shell_word("it's $x"), R"('it'\''s $x')");
}

TEST(Units, ReadsSizesAsPeopleTypeThem)
{
    for (const char* text : {"65536", "64k", "64K", "64KB", "64KiB", "64kib", " 64k\n"})
        EXPECT_EQ(parse_size(text), 65536U) << text;
    EXPECT_EQ(parse_size("8M"), 8U << 20);
    EXPECT_EQ(parse_size("4G"), 4ULL << 30);
    EXPECT_EQ(parse_size("64B"), 64U);
    EXPECT_EQ(parse_size("1.5k"), 1536U);
    EXPECT_EQ(parse_size("0x1B"), 27U);
}

TEST(Units, ReadsCountsInThousandsAndInHexadecimal)
{
    EXPECT_EQ(parse_quantity("1k"), 1000U);
    EXPECT_EQ(parse_quantity("2.5M"), 2500000U);
    EXPECT_EQ(parse_quantity("1Ki"), 1024U);
    EXPECT_EQ(parse_quantity("0X68"), 104U);
    EXPECT_EQ(parse_quantity("010"), 10U);
    EXPECT_EQ(parse_quantity("18446744073709551615"), UINT64_MAX);
    for (const char* text : {"", "k", "1.5", "1.2.3k", "1i", "1kB", "-1", "0x-1", "0xg",
                             "99999999T", "0x10000000000000000"})
        EXPECT_EQ(parse_quantity(text), std::nullopt) << text;
}

TEST(Units, RefusesMalformedSizes)
{
    for (const char* text : {"", "k", "-1", "1.5", "0.3k", "64q", "64iB", "0x", "0x4k", "64kk",
                             "18446744073709551616", "17179869184G"})
        EXPECT_EQ(parse_size(text), std::nullopt) << text;
}

TEST(Units, ReadsSecondsWithOrWithoutAUnitAndTimesOnlyWithOne)
{
    EXPECT_EQ(parse_seconds("0.25"), 25e7);
    EXPECT_EQ(parse_seconds("100ms"), 1e8);
    EXPECT_EQ(parse_seconds("2m"), 120e9);
    EXPECT_EQ(parse_seconds("1.5h"), 5400e9);
    for (const char* text : {"", "1k", "ms", "-1", "1e3", "nan", "1.2.3", "."})
        EXPECT_EQ(parse_seconds(text), std::nullopt) << text;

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
