<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="portbench" tests="16" failures="0" errors="0" skipped="0">
  <testsuite name="portbench" tests="16" failures="0" errors="0" skipped="0">
    <testcase classname="triad, 96 on serial" name="triad, 96 on serial: triad/serial/tuned/f64/right/rank=1/size=96" time="0.000000000"></testcase>
    <testcase classname="triad, 96 on serial" name="triad, 96 on serial: triad/serial/tuned/f64/right/rank=1/size=96 on vm CPU" time="0.000000000"></testcase>
    <testcase classname="scan, 96, kind=inclusive on serial" name="scan, 96, kind=inclusive on serial: scan/serial/tuned/f64/right/rank=1/size=96/kind=inclusive" time="0.000000000"></testcase>
    <testcase classname="scan, 96, kind=inclusive on serial" name="scan, 96, kind=inclusive on serial: scan/serial/tuned/f64/right/rank=1/size=96/kind=inclusive on vm CPU" time="0.000000000"></testcase>
    <testcase classname="churn, 96, bytes=16 on serial" name="churn, 96, bytes=16 on serial: churn/serial/tuned/rank=1/size=96/bytes=16" time="0.000000000"></testcase>
    <testcase classname="churn, 96, bytes=16 on serial" name="churn, 96, bytes=16 on serial: churn/serial/tuned/rank=1/size=96/bytes=16 on vm CPU" time="0.000000000"></testcase>
    <testcase classname="churn, 96, bytes=64 on serial" name="churn, 96, bytes=64 on serial: churn/serial/tuned/rank=1/size=96/bytes=64" time="0.000000000"></testcase>
    <testcase classname="churn, 96, bytes=64 on serial" name="churn, 96, bytes=64 on serial: churn/serial/tuned/rank=1/size=96/bytes=64 on vm CPU" time="0.000000000"></testcase>
    <testcase classname="churn, 96, bytes=1024 on serial" name="churn, 96, bytes=1024 on serial: churn/serial/tuned/rank=1/size=96/bytes=1024" time="0.000000000"></testcase>
    <testcase classname="churn, 96, bytes=1024 on serial" name="churn, 96, bytes=1024 on serial: churn/serial/tuned/rank=1/size=96/bytes=1024 on vm CPU" time="0.000000000"></testcase>
    <testcase classname="churn, 96, bytes=mixed on serial" name="churn, 96, bytes=mixed on serial: churn/serial/tuned/rank=1/size=96/bytes=mixed" time="0.000000000"></testcase>
    <testcase classname="churn, 96, bytes=mixed on serial" name="churn, 96, bytes=mixed on serial: churn/serial/tuned/rank=1/size=96/bytes=mixed on vm CPU" time="0.000000000"></testcase>
    <testcase classname="read, 4KiB on serial" name="read, 4KiB on serial: read/serial/tuned/rank=1/size=4KiB" time="0.000000000"></testcase>
    <testcase classname="read, 4KiB on serial" name="read, 4KiB on serial: read/serial/tuned/rank=1/size=4KiB on vm CPU" time="0.000000000"></testcase>
    <testcase classname="read, 8KiB on serial" name="read, 8KiB on serial: read/serial/tuned/rank=1/size=8KiB" time="0.000000000"></testcase>
    <testcase classname="read, 8KiB on serial" name="read, 8KiB on serial: read/serial/tuned/rank=1/size=8KiB on vm CPU" time="0.000000000"></testcase>
  </testsuite>
</testsuites>
