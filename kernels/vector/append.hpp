#pragma once

#include "portbench/kernels/arrays/array_workload.hpp"
#include "portbench/kernels/baselines/vendor.hpp"
#include "portbench/kernels/vector/vector_workload.hpp"

namespace portbench::kernels {

/// parallel for (i) if (x[i] < limit) v.push(x[i]);   and the host learns the new size.
struct Append {
  static constexpr bool integers = false;

  static int percent_kept(const bench::Case& wanted) { return std::stoi(wanted.params.at("kept")); }

  static bench::KernelSpec spec() {
    bench::KernelSpec spec = vector_spec("append", "kernels keep a share of their inputs", 1, 3);
    spec.impls = {{"tuned"},
                  {"team"},
                  {"lane"},
                  {"raw", {}, bench::ImplRole::baseline},
                  {"cub", {"cuda"}, bench::ImplRole::baseline}};
    spec.params = {{"kept", "percent of the inputs", {"50"}, {"1", "50", "100"}, 100}};
    adjust_traffic(spec, [](bench::Traffic& traffic, const bench::Case& wanted) {
      const Index kept = wanted.elements() / 100 * percent_kept(wanted);
      traffic.bytes = (wanted.elements() + kept) * bench::element_bytes(wanted.type);
      traffic.touched_bytes = traffic.bytes;
    });
    return spec;
  }

  template <class T>
  struct Below {
    T limit;
    PORTBENCH_FUNCTION bool operator()(T x) const { return x < limit; }
  };

  /// The loop bodies of `lane` and `team`.
  template <class T>
  struct Push {
    Appender<T> appender;
    const T* x;
    Index count;
    Below<T> keep;

    static constexpr int per_team = 512;

    PORTBENCH_FUNCTION void operator()(Index i) const {
      if (keep(x[i])) appender.push(x[i]);
    }

    PORTBENCH_FUNCTION void operator()(const Team& team) const {
      for (Index k = team.thread(); k < per_team; k += team.threads()) {
        const Index i = team.index() * per_team + k;
        const T value = i < count ? x[i] : keep.limit;
        appender.push_if(team, keep(value), value);
      }
    }
  };

  template <class T>
  struct RawPush {
    T* out;
    Index* size;
    const T* x;
    Below<T> keep;
    PORTBENCH_FUNCTION void operator()(Index i) const {
      if (keep(x[i])) out[raw_fetch_increment(size)] = x[i];
    }
  };

  template <class Exec, class T>
  class On final : public ArrayWorkload {
   public:
    On(TargetOn<Exec>& target, const bench::Case& wanted, std::uint64_t seed)
        : ArrayWorkload(target, wanted, seed), target_(target) {
      vector_.reserve(count_);
    }

    bench::Run bind(const std::string& impl) override {
      if (impl == "raw")
        return on_array([this] {
          raw_for(exec_, count_, RawPush<T>{out_.data<T>(), counter_.data(), x_.data<T>(), keep_});
        });
      if (impl == "cub") {
        return on_array(
            [this, cub = open_vendor<T>(exec_, impl, x_.geometry().rows())] {
              cub->select_below(out_.data<T>(), counter_.data(), x_.data<T>(), keep_.limit);
            },
            false);
      }
      return [this, impl] {
        vector_.clear();
        size_ = (impl == "tuned" ? vector_.append_if(x_.view<View<const T, 1, Space>>(), keep_)
                                 : push(impl == "team"))
                    .needed;
        result_ =
            const_cast<T*>(vector_.read_device().data());  // only a planted fault writes there
      };
    }

    /// The order is free, so the elements are compared by a hash that ignores it.
    bench::Outcome check(const std::string& impl, const bench::Run& run) override {
      reset();
      size_ = -1;
      deep_copy(exec_, counter_, Index{-1});  // CUB only writes it, so an old count could pass
      if (vector_.device_capacity() > 0) {
        vector_.clear();
        vector_.resize(count_, -1);  // or the last run's elements would still lie there
        vector_.sync_device();
      }
      const VectorStatistics before = vector_.statistics();
      run();
      metrics_ = metrics_of(before, vector_.statistics());
      const Fingerprint expected = fingerprint_below(x_.input(), count_, keep_.limit);
      if (size_ != expected.count) return Fingerprint{size_}.compare("the result", expected);
      bench::Outcome outcome =
          fingerprint_of({target_, x_.type(), result_, size_}).compare("the result", expected);
      if (uses_vector(impl)) {
        const Stored on_host{target_.host_side(false), x_.type(), vector_.cbegin(), vector_.size()};
        outcome.require(fingerprint_of(on_host).compare("the host's copy", expected));
      }
      outcome.require(out_.verify_guards());
      outcome.require(verify_untouched());
      return outcome;
    }

    bench::Run spoil(const bench::Run& run, bench::Fault::Kind fault) override {
      return [this, run, fault] {
        run();
        if (size_ == 0) return void(++size_);
        std::vector<T> last(1);
        auto* const place = reinterpret_cast<std::byte*>(result_ + size_ - 1);
        std::memcpy(last.data(), target_.read(place, sizeof(T)), sizeof(T));
        spoil_container(last, fault);
        size_ += std::ssize(last) - 1;
        if (!last.empty()) target_.write(place, last.data(), sizeof(T));
      };
    }

    bench::Metrics metrics(const std::string& impl) override {
      return uses_vector(impl) ? metrics_ : bench::Metrics{};
    }

   private:
    using Space = Exec::memory_space;

    static bool uses_vector(const std::string& impl) { return impl != "raw" && impl != "cub"; }

    Appended push(bool by_team) {
      return vector_.append([&](const Appender<T>& appender) {
        const Push<T> body{appender, x_.data<T>(), count_, keep_};
        const Teams teams{(count_ + body.per_team - 1) / body.per_team, body.per_team};
        by_team ? parallel_for(exec_, teams, body) : parallel_for(exec_, count_, body);
      });
    }

    /// A baseline too starts from no elements, and ends when the host knows how many there are.
    bench::Run on_array(const bench::Run& select, bool adds_to_count = true) {
      return [this, select, adds_to_count] {
        if (adds_to_count) deep_copy(exec_, counter_, Index{0});
        select();
        deep_copy(exec_, size_, counter_);
        result_ = out_.data<T>();
      };
    }

    TargetOn<Exec>& target_;
    const Exec& exec_ = target_.exec();
    Index count_ = wanted().elements();
    Below<T> keep_{static_cast<T>(0.5 + percent_kept(wanted()) / 100.0)};
    Array& out_ = add_array("the baselines' output", Role::output);
    Array& x_ = add_array("x", Role::input);
    View<Index, 0, Space> counter_{"the baselines' count"};
    Vector<T, Exec> vector_{exec_, Buffers::separate};
    T* result_ = nullptr;
    Index size_ = 0;
    bench::Metrics metrics_;
  };
};

}  // namespace portbench::kernels
