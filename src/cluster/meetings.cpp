#include <nlohmann/json.hpp>

#include "portbench/base/errors.hpp"
#include "portbench/base/interrupt.hpp"
#include "portbench/cluster/meetings.hpp"

namespace portbench::cluster {

/// A text each way between two ranks. Its length goes first.
struct Meetings::Line {
  Line(const Communicator& ranks, int other) : partner(other), messages(ranks, other, 0) {}

  void say(std::string text) {
    said = std::move(text);
    said_length = static_cast<int>(said.size());
    messages.send(&said_length, sizeof(said_length));
    messages.send(said.data(), said_length);
  }

  void listen() {
    awaits_length = true;
    messages.receive(&heard_length, sizeof(heard_length));
  }

  bool is_done() {
    if (!messages.are_done()) return false;
    if (!std::exchange(awaits_length, false)) return true;
    heard.resize(heard_length);
    messages.receive(heard.data(), heard_length);
    return messages.are_done();
  }

  int partner;
  Messages messages;
  std::string said;
  std::string heard;
  int said_length = 0;
  int heard_length = 0;
  bool awaits_length = false;
};

std::vector<int> Meetings::wait_for(const std::vector<std::shared_ptr<Line>>& lines,
                                    double patience) {
  std::vector<std::shared_ptr<Line>> busy = lines;
  base::ActiveClock clock;
  for (int naps = 0; std::erase_if(busy, std::mem_fn(&Line::is_done)), !busy.empty(); ++naps) {
    if (clock.seconds() > patience || base::interrupting_signal() != 0) break;
    nap(naps);
  }
  std::vector<int> silent;
  for (const std::shared_ptr<Line>& line : busy) {
    Communicator::abandon(line);
    silent.push_back(line->partner);
  }
  base::throw_if_interrupted();
  return silent;
}

base::Json Meetings::lead(const base::Json& words, double patience, const Answer& answer) {
  std::vector<std::shared_ptr<Line>> lines;
  for (int rank = 1; rank < ranks_.size(); ++rank) {
    if (!lost_.contains(rank)) lines.emplace_back(std::make_shared<Line>(ranks_, rank))->listen();
  }
  for (const int rank : wait_for(lines, patience)) lost_.insert(rank);
  std::erase_if(lines, [&](const auto& line) { return lost_.contains(line->partner); });
  std::vector<base::Json> all(ranks_.size());
  all[0] = words;
  for (const auto& line : lines) all[line->partner] = base::from_text(line->heard);
  base::Json given = answer(all);
  const std::string text = base::to_text(base::Json::array({lost_, given}));
  for (const auto& line : lines) line->say(text);
  wait_for(lines, patience);  // One that has stopped since then is lost at the next meeting.
  return given;
}

base::Json Meetings::meet(const base::Json& words, double patience, const Answer& answer) {
  if (ranks_.rank() == 0) return lead(words, patience, answer);
  const auto line = std::make_shared<Line>(ranks_, 0);
  line->say(base::to_text(words));
  line->listen();
  if (!wait_for({line}, 3 * patience).empty())
    throw base::RunError("the first rank has stopped answering");
  const base::Json heard = base::from_text(line->heard);
  for (const base::Json& rank : heard.at(0)) lost_.insert(rank.get<int>());
  return heard.at(1);
}

}  // namespace portbench::cluster
