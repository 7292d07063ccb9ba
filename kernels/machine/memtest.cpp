// for (i) { wrong += word[i] != pattern(pass, i); word[i] = pattern(pass + 1, i); }

#include <fmt/format.h>

#include <cstring>

#include "portbench/kernels/arrays/array.hpp"
#include "portbench/kernels/machine/machine_kernel.hpp"

namespace portbench::kernels {
namespace {

using Word = std::uint64_t;
constexpr Index guard_words = Array::guard_bytes / sizeof(Word);

/// Each odd pass inverts the one before, so every bit must make both changes. Of four such pairs,
/// one is solid, one has alternating bits, and two give each word a value of its own, which shows
/// a fault in the addressing.
WordPattern pattern_of(Index pass, std::uint64_t seed) {
  const Word inversion = pass % 2 == 0 ? 0 : ~Word{0};
  const Word drawn = mix(mix(seed + 1) + pass / 2);
  if (pass / 2 % 2 == 0) return {drawn | 1U, mix(drawn) ^ inversion};
  return {0, (pass / 2 % 4 == 1 ? 0 : 0x5555'5555'5555'5555U) ^ inversion};
}

/// The back end counts the wrong words itself, since the host would need far longer to read them.
/// So every run is checked, and not only the last.
class MemoryTest final : public bench::Workload {
 public:
  explicit MemoryTest(const MachineCase& asked)
      : target_(asked.target),
        loops_(asked.loops),
        seed_(asked.seed),
        count_(asked.wanted.elements() / static_cast<Index>(sizeof(Word))),
        buffer_(target_.allocate("memtest", (count_ + 2 * guard_words) * sizeof(Word))),
        tally_(target_.allocate("wrong words", sizeof(WrongWords))) {}

  void reset() override {
    const WrongWords none;
    target_.write(tally_.data, &none, sizeof(none));
    pass_ = 0;
    loops_->rewrite(words(), count_, {}, pattern_of(0, seed_), nullptr);
    const std::vector<Word> guard(guard_words, guard_value);
    for (const Index first : {-guard_words, count_})
      target_.write(address(first), guard.data(), Array::guard_bytes);
  }

  bench::Run bind(const std::string& /*impl*/) override {
    return [this] { next_pass(); };
  }

  bench::Outcome check(const std::string& /*impl*/, const bench::Run& run) override {
    if (pass_ < 0) reset();
    const Index checked_pass = pass_ + 1;
    run();
    pass_ = checked_pass;  // whether it ran or not
    next_pass();
    WrongWords wrong;
    std::memcpy(&wrong, target_.read(tally_.data, sizeof(wrong)), sizeof(wrong));
    bench::Outcome outcome{.checked = count_};
    if (wrong.count > 0) {
      outcome.mismatch = {fmt::format("the count of wrong words (one is at byte {}, in bits {:#x})",
                                      wrong.example * sizeof(Word), wrong.example_bits),
                          {},
                          0,
                          static_cast<double>(wrong.count)};
    }
    outcome.require(verify_end(-guard_words));
    outcome.require(verify_end(count_ - guard_words));
    return outcome;
  }

  bench::Run spoil(const bench::Run& run, bench::Fault::Kind fault) override {
    using enum bench::Fault::Kind;
    const Index drawn = static_cast<Index>(mix(seed_ + 1) % count_);
    const Index victim = fault == overrun ? count_ : (fault == tail ? count_ - 1 : drawn);
    return [this, run, fault, victim] {
      const Word before = word_at(victim);
      run();
      const Word bits = fault == nan ? ~Word{0} : Word{1} << (seed_ % 64);
      const Word spoilt = fault == tail ? before : word_at(victim) ^ bits;
      target_.write(address(victim), &spoilt, sizeof(Word));
    };
  }

  bench::Metrics metrics(const std::string& /*impl*/) override {
    return {{"patterns", static_cast<double>(pass_)}};
  }

 private:
  static constexpr Word guard_value = 0x0123'4567'89AB'CDEFU;

  Word* words() const { return reinterpret_cast<Word*>(buffer_.data) + guard_words; }
  std::byte* address(Index word) const { return reinterpret_cast<std::byte*>(words() + word); }
  Word word_at(Index word) const {
    return *reinterpret_cast<const Word*>(target_.read(address(word), sizeof(Word)));
  }

  void next_pass() {
    loops_->rewrite(words(), count_, pattern_of(pass_, seed_), pattern_of(pass_ + 1, seed_),
                    reinterpret_cast<WrongWords*>(tally_.data));
    ++pass_;
  }

  /// The host reads a guard band and the words beside it, which shows that the passes reach both
  /// ends.
  bench::Outcome verify_end(Index first) const {
    const auto* const seen =
        reinterpret_cast<const Word*>(target_.read(address(first), 2 * Array::guard_bytes));
    const WordPattern pattern = pattern_of(pass_, seed_);
    for (Index i = first; i < first + 2 * guard_words; ++i) {
      const bool is_guard = i < 0 || i >= count_;
      const Word right = is_guard ? guard_value : pattern(i);
      if (seen[i - first] != right)
        return {.mismatch = {{is_guard ? "a guard band" : "the memory", i,
                              static_cast<double>(right), static_cast<double>(seen[i - first])}}};
    }
    return {};
  }

  Target& target_;
  std::shared_ptr<MachineLoops> loops_;
  std::uint64_t seed_;
  Index count_;
  Buffer buffer_;
  Buffer tally_;
  Index pass_ = -1;  // whose pattern the words hold
};

}  // namespace

MachineKernel memtest_kernel() {
  return {{.name = "memtest",
           .summary = "checks each word for a pattern and writes the next; the size is in bytes",
           .impls = {{"tuned"}},
           .ranks = {1},
           .own_faults = {bench::Fault::Kind::transient},
           .traffic =
               [](const bench::Case& wanted) {
                 const Index bytes = wanted.elements() / 8 * 8;
                 return bench::Traffic{
                     .bytes = bench::checked_product(bytes, 2),
                     .items = bytes / 8,
                     .footprint_bytes = bench::checked_sum(bytes, 3 * Array::guard_bytes),
                     .touched_bytes = bytes};
               },
           .obstacle = needs_bytes(sizeof(Word)),
           .probe = bench::Probe::cells},
          make_workload<MemoryTest>};
}

}  // namespace portbench::kernels
