<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="portbench" tests="1" failures="1" errors="0" skipped="0">
  <testsuite name="portbench" tests="1" failures="1" errors="0" skipped="0">
    <testcase classname="sleep 0.04" name="sleep 0.04" time="0.048992537"><failure message="slower: 1.646 times the base's time (1.505 to 1.800)">slower: 1.646 times the base's time (1.505 to 1.800)</failure></testcase>
  </testsuite>
</testsuites>
