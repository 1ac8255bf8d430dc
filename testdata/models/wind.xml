<?xml version="1.0"?>
<Autodesk_Cache_File>
  <cacheType Type="OneFilePerFrame" Format="mcc"/>
  <cacheTimePerFrame TimePerFrame="250"/>
  <Channels>
    <channel0 ChannelName="Flag" SamplingType="Regular" SamplingRate="125" StartTime="250" EndTime="500"/>
  </Channels>
</Autodesk_Cache_File>
