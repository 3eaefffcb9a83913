<ServerManagerConfiguration>
  <ProxyGroup name="sources">
    <SourceProxy name="FoamScopeReader" class="vtkFoamScopeReader" label="FoamScope Reader">
      <Documentation short_help="Read a foamscope capture."
                     long_help="Reads where a parallel run spent its time, as foamscope recorded it.">
        Gives a graph with a ball for each rank and a tube for each pair of ranks that communicate,
        and tables of the ranks, steps, scopes, equations and findings.
      </Documentation>
      <OutputPort index="0" name="Graph"/>
      <OutputPort index="1" name="Ranks"/>
      <OutputPort index="2" name="Steps"/>
      <OutputPort index="3" name="Scopes"/>
      <OutputPort index="4" name="Equations"/>
      <OutputPort index="5" name="Findings"/>

      <StringVectorProperty name="FileName" command="SetFileName" number_of_elements="1"
                            animateable="0" panel_visibility="never">
        <FileListDomain name="files"/>
        <Documentation>Any file of a capture, its directory, or a case for its newest capture.</Documentation>
      </StringVectorProperty>
      <Property name="Reload" command="Reload" panel_widget="command_button">
        <Documentation>Reads what the capture has gained.</Documentation>
      </Property>
      <IntVectorProperty name="Span" command="SetSpan" number_of_elements="1" default_values="2">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Whole run"/>
          <Entry value="1" text="Per step"/>
          <Entry value="2" text="Cumulative"/>
        </EnumerationDomain>
        <Documentation>
          What the figures of ranks, scopes and equations cover: the whole run, the step at
          ParaView's time, or the run up to that step.
        </Documentation>
      </IntVectorProperty>

      <IntVectorProperty name="TubesBy" command="SetTubesBy" number_of_elements="1"
                         default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Bytes"/>
          <Entry value="1" text="Wait"/>
        </EnumerationDomain>
        <Documentation>
          What a tube's cross-section stands for. By wait, a tube narrows towards the rank that is
          waited for.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Links" command="SetLinks" number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="All"/>
          <Entry value="1" text="Within hosts"/>
          <Entry value="2" text="Between hosts"/>
        </EnumerationDomain>
        <Documentation>Links within a host are straight, and links between hosts are arched.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="LinkLimit" command="SetLinkLimit" number_of_elements="1"
                         default_values="20000">
        <IntRangeDomain name="range" min="0"/>
        <Documentation>Only so many links are drawn, the heaviest first.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="Scale" command="SetScale" number_of_elements="1"
                            default_values="1">
        <DoubleRangeDomain name="range" min="0.1" max="4"/>
        <Documentation>Multiplies the radius of balls and tubes.</Documentation>
      </DoubleVectorProperty>
      <PropertyGroup label="Graph">
        <Property name="TubesBy"/>
        <Property name="Links"/>
        <Property name="LinkLimit"/>
        <Property name="Scale"/>
      </PropertyGroup>

      <StringVectorProperty name="Notes" command="GetNotes" information_only="1"
                            number_of_elements="1" default_values="" panel_visibility="default">
        <SimpleStringInformationHelper/>
        <Hints>
          <Widget type="one_liner_wrapped"/>
        </Hints>
        <Documentation>What is estimated, merged, generated or missing in these figures.</Documentation>
      </StringVectorProperty>
      <StringVectorProperty name="Error" command="GetError" information_only="1"
                            number_of_elements="1" default_values="" panel_visibility="never">
        <SimpleStringInformationHelper/>
        <Documentation>Why the capture could not be read. Empty if it could.</Documentation>
      </StringVectorProperty>
      <StringVectorProperty name="Case" command="GetCase" information_only="1"
                            number_of_elements="1" default_values="" panel_visibility="never">
        <SimpleStringInformationHelper/>
        <Documentation>The case that the capture lies in, if any.</Documentation>
      </StringVectorProperty>
      <StringVectorProperty name="CaseType" command="GetCaseType" information_only="1"
                            number_of_elements="1" default_values="" panel_visibility="never">
        <SimpleStringInformationHelper/>
        <Documentation>The Case Type for ParaView's OpenFOAM reader. Empty without a mesh.</Documentation>
      </StringVectorProperty>
      <DoubleVectorProperty name="TimestepValues" information_only="1" repeatable="1">
        <TimeStepsInformationHelper/>
      </DoubleVectorProperty>

      <Hints>
        <ReaderFactory extensions="fscope FSCOPE" file_description="foamscope captures"/>
        <ReloadFiles property="Reload"/>
        <!-- Or each table would open a spreadsheet of its own. -->
        <View type="None" port="1"/>
        <View type="None" port="2"/>
        <View type="None" port="3"/>
        <View type="None" port="4"/>
        <View type="None" port="5"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
