package kube

import "github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"

var controllerRuntime = []section{
	// The root package exports some of these again, as variables.
	{paths: controllerutilPath + " " + RuntimeModule, rows: []row{
		{"CreateOrUpdate", Entry{Object: GetsAndUpdates}},
		{"CreateOrPatch", Entry{Object: GetsAndPatches}},
		{"CreateOr*", Entry{Work: APIWrite, Calls: []callgraph.Callback{{Func: 3, When: callgraph.Once, Error: callgraph.Returned}}}},
		{"AddFinalizer", Entry{Mutates: []Mutation{{0, "*.ObjectMeta.Finalizers"}}}},
		{"RemoveFinalizer", Entry{Mutates: []Mutation{{0, "*.ObjectMeta.Finalizers.[]"}}}},
		{"SetControllerReference SetOwnerReference", Entry{Mutates: []Mutation{{1, "*.ObjectMeta.OwnerReferences"}}}},
		{"RemoveControllerReference RemoveOwnerReference", Entry{Mutates: []Mutation{{1, "*.ObjectMeta.OwnerReferences.[]"}}}},
	}},
	{paths: controllerutilPath, rows: []row{
		{"HasControllerReference", Entry{Metadata: MetadataUse{Field: ControllerField}}},
		{"*Finalizer *ControllerReference *OwnerReference WithBlockOwnerDeletion AlreadyOwnedError.Error", Entry{Effect: Pure}},
	}},
	{paths: RuntimeModule, rows: []row{
		{"GetConfigOrDie NewControllerManagedBy NewManager NewWebhookManagedBy", Entry{StartUp: true}},
		{"LoggerFrom", Entry{Effect: Logs}},
	}},
	{paths: crPkgPath + "builder", rows: []row{
		{"ControllerManagedBy WebhookManagedBy", Entry{StartUp: true}},
		{"*Builder.For", Entry{Reconciles: true}},
		{"*Builder.Complete *Builder.Build", Entry{TakesReconciler: true}},
		{"*Builder.WithEventFilter", Entry{FiltersEvents: true}},
	}},
	{paths: crPkgPath + "manager", rows: []row{{"New", Entry{StartUp: true}}}},
	{paths: ClientPath + "/config", rows: []row{{"GetConfigOrDie", Entry{StartUp: true}}}},
	{paths: crPkgPath + "cluster " + crPkgPath + "manager", rows: []row{
		{"*.GetAPIReader", Entry{Reader: APIReader}},
		{"*.GetClient", Entry{Reader: ManagerClient}},
	}},
	{paths: ClientPath, rows: []row{
		{"New NewWithWatch", Entry{Reader: NewClient}},
		{"NewDryRunClient NewNamespacedClient WithFieldOwner WithFieldValidation", Entry{Reader: WrappedClient}},
		{"IgnoreNotFound", Entry{Errors: PassesOn, Reason: NotFound}},
		{"IgnoreAlreadyExists", Entry{Errors: PassesOn, Reason: AlreadyExists}},
		{"Client.Scheme", Entry{Effect: Pure, ReadOnly: true}},
		{"ObjectKeyFromObject", Entry{Object: ReturnsKey}},
		{"MergeFrom MergeFromWithOptions StrategicMergeFrom", Entry{Object: PatchesFrom}},
		{"Apply Merge", Entry{Object: PatchesWhole}},
		{"ApplyConfigurationFromUnstructured", Entry{Object: ReturnsSame}},
		{"WithSubResourceBody", Entry{Object: ReplacesBody}},
		{"Ignore* *MergeFrom* ObjectKeyFromObject RawPatch", Entry{Effect: Pure}},
	}},
	{paths: crPkgPath + "cache " + crPkgPath + "cache/cacheapi", rows: []row{
		{"Informer.AddEventHandler*", Entry{Informer: AddsHandler}},
		{"Informer.RemoveEventHandler", Entry{Informer: RemovesHandler}},
		{"Informers.WaitForCacheSync", Entry{Work: Polling}},
	}},
	{paths: crPkgPath + "predicate", rows: []row{{"New*PredicateFuncs", Entry{Callback: Predicate}}}},
	{paths: crPkgPath + "reconcile", rows: []row{{"TerminalError", Entry{Errors: PassesOn, Terminal: true}}}},
	{paths: crPkgPath + "log/...", rows: []row{{everything, Entry{Effect: Logs}}}},
}
