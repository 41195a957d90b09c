<root BTCPP_format="4">
  <BehaviorTree ID="Courier">
    <PipelineSequence name="Tournée">
      <RateController hz="2"><Plan route="{route}"/></RateController>
      <RecoveryNode number_of_retries="2">
        <SubTree ID="Carry" parcels="3" _autoremap="true" _onSuccess="trips += 1"/>
        <RoundRobin><Sleep msec="500"/><Shout text="Help" _skipIf="trips > 2"/></RoundRobin>
      </RecoveryNode>
    </PipelineSequence>
  </BehaviorTree>
  <BehaviorTree ID="Carry">
    <Repeat num_cycles="{parcels}"><Walk along="{route}"/></Repeat>
  </BehaviorTree>
</root>
