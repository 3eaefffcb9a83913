<ServerManagerConfiguration>
  <ProxyGroup name="sources">
    <SourceProxy name="FoamScopeReader" class="vtkFoamScopeReader" label="FoamScope Reader"/>
  </ProxyGroup>
</ServerManagerConfiguration>
