<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="FoamScopeOnMesh" class="vtkFoamScopeOnMesh" label="FoamScope On Mesh">
      <Documentation short_help="Paint each cell with the cost of its MPI rank."
                     long_help="Paints an OpenFOAM mesh with the figures that foamscope recorded for each rank.">
        Apply it to ParaView's OpenFOAM reader, on a decomposed or a reconstructed case. Each cell,
        boundary face and parcel gets the figures of the rank that held it.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        <ProxyGroupDomain name="groups">
          <Group name="sources"/>
          <Group name="filters"/>
        </ProxyGroupDomain>
        <DataTypeDomain name="input_type">
          <DataType value="vtkCompositeDataSet"/>
          <DataType value="vtkDataSet"/>
        </DataTypeDomain>
      </InputProperty>
      <StringVectorProperty name="CaptureFile" command="SetCaptureFile" number_of_elements="1"
                            default_values="">
        <FileListDomain name="files"/>
        <Hints>
          <FileChooser extensions="fscope" file_description="foamscope captures"/>
        </Hints>
        <Documentation>
          A capture, its directory or its case. If empty, the newest capture of the mesh's case.
        </Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="Span" command="SetSpan" number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Whole run"/>
          <Entry value="1" text="Per step"/>
          <Entry value="2" text="Cumulative"/>
        </EnumerationDomain>
        <Documentation>
          The figures of the whole run, of the step at ParaView's time, or of all steps up to it.
        </Documentation>
      </IntVectorProperty>
      <Property name="Reload" command="Reload" panel_widget="command_button">
        <Documentation>Reads what the capture has gained, or the capture of a new run.</Documentation>
      </Property>
      <DoubleVectorProperty name="TimestepValues" information_only="1" repeatable="1">
        <TimeStepsInformationHelper/>
      </DoubleVectorProperty>
      <Hints>
        <ShowInMenu category="FoamScope"/>
        <ReloadFiles property="Reload"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
