<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- The simulated cluster: each node has its own link to one switch. scripts/simulate fills in the last node. -->
<platform version="4.1">
  <cluster id="cluster" prefix="node-" suffix="" radical="0-LAST_NODE" speed="1Gf" bw="12.5GBps" lat="1us"/>
</platform>
