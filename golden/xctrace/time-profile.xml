<?xml version="1.0"?>
<trace-query-result>
<node xpath='//trace-toc[1]/run[1]/data[1]/table[3]'><schema name="time-profile"><col><mnemonic>time</mnemonic><name>Sample Time</name></col></schema>
<row><sample-time id="1" fmt="00:00.001.000">1000000</sample-time><thread id="2" fmt="Main Thread 0x2b (app, pid: 41)"><tid id="3" fmt="0x2b">43</tid><process id="4" fmt="app (41)"><pid id="5" fmt="41">41</pid></process></thread><process ref="4"/><thread-state id="6" fmt="Running">Running</thread-state><weight id="7" fmt="1.00 ms">1000000</weight><backtrace id="8"><frame id="9" name="Box&lt;int&gt;::get()" addr="0x10"><binary id="10" name="app" path="/bin/app"/><source line="7"><path id="11">R&amp;D/box.h</path></source></frame><frame id="12" name="main" addr="0x20"><binary ref="10"/></frame></backtrace></row>
<row><sample-time id="13">2000000</sample-time><thread ref="2"/><process ref="4"/><thread-state ref="6"/><weight ref="7"/><backtrace ref="8"/></row>
<row><sample-time id="14">3000000</sample-time><thread id="15" fmt="worker (0x2c) (app, pid: 41)"><tid id="16">44</tid><process ref="4"/></thread><thread-state id="17">Blocked</thread-state><weight id="18">500000</weight><tagged-backtrace id="19"><backtrace id="20"><frame ref="12"/></backtrace><uint64 id="21">0</uint64></tagged-backtrace></row>
<row><sample-time id="22">4000000</sample-time><thread ref="15"/><thread-state ref="6"/><weight ref="18"/><tagged-backtrace ref="19"/></row>
<row><sample-time id="23">5000000</sample-time><thread ref="2"/><thread-state ref="6"/><weight ref="7"/><sentinel/></row>
</node></trace-query-result>
