package kube

var clientGo = []section{
	{paths: RetryPath, rows: []row{
		{"RetryOnConflict", Entry{Work: Retrying, Retry: Retrier{Kind: OnConflict, Func: 1, Bounded: true}}},
		{"OnError", Entry{Work: Retrying, Retry: Retrier{Kind: OnError, Func: 2, Bounded: true}}},
	}},
	{paths: WorkqueuePath, rows: []row{
		{"New* TypedNew*", Entry{StartUp: true}},
		{"ParallelizeUntil", Entry{Calls: inParallel(3)}},
	}},
	{paths: CachePath, rows: []row{
		{"*.AddEventHandler* *.AddTypedEventHandler", Entry{Informer: AddsHandler, StartUp: true}},
		{"*.RemoveEventHandler", Entry{Informer: RemovesHandler}},
		{"NewInformerWithOptions", Entry{Informer: MakesInformer}},
		{"NewInformer NewIndexerInformer NewTransforming*Informer", Entry{Informer: MakesInformer, Handler: 3}},
		{"WaitForCacheSync WaitForNamedCacheSync*", Entry{Informer: AwaitsCaches, Work: Polling}},
		{"WaitFor", Entry{Work: Polling}},
		{"New*Informer* WaitFor*CacheSync*", Entry{StartUp: true}},
		{"NewStore NewIndexer NewTTLStore NewExpirationStore NewThreadSafeStore", Entry{Informer: MakesStore}},
		{"ListAll", Entry{Informer: VisitsCache, Work: CacheList, Calls: repeatedly(2, elementOf(0))}},
		{"ListAllByNamespace", Entry{Informer: VisitsCache, Work: CacheList, Calls: repeatedly(3, elementOf(0))}},
		{"Store.ListKeys Indexer.IndexKeys", Entry{Work: CacheList}},
		{"MetaNamespaceKeyFunc ObjectToName", Entry{Tombstones: Rejected}},
		{"DeletionHandling* MetaNamespaceKeyFunc *ObjectName *ObjectToName ObjectName.* SplitMetaNamespaceKey", Entry{Effect: Pure}},
		{"DeletionHandling*", Entry{Tombstones: Accepted}},
		{"*KeyFunc *ObjectToName", Entry{Data: Names}},
		{"SplitMetaNamespaceKey", Entry{Informer: SplitsKey}},
		{"ParseObjectName SplitMetaNamespaceKey", Entry{Fails: OnTextButNames}},
	}},
	{paths: "k8s.io/client-go/informers", rows: []row{
		{"NewSharedInformerFactory* NewFilteredSharedInformerFactory", Entry{StartUp: true}},
	}},
	{paths: "k8s.io/client-go/informers k8s.io/client-go/dynamic/dynamicinformer k8s.io/client-go/metadata/metadatainformer", rows: []row{
		{"*SharedInformerFactory.WaitForCacheSync*", Entry{Work: Polling}},
	}},
	{paths: "k8s.io/client-go/rest", rows: []row{
		{"Request.Do Request.DoRaw Request.Stream Request.Watch ResponseWrapper.*", Entry{Work: APIRequest}},
		{"Interface.Get RESTClient.Get", Entry{Step: BeginsGet}},
		{"Interface.Post RESTClient.Post", Entry{Step: BeginsCreate}},
		{"Interface.Put RESTClient.Put", Entry{Step: BeginsUpdate}},
		{"Interface.Patch RESTClient.Patch", Entry{Step: BeginsPatch}},
		{"Interface.Delete RESTClient.Delete", Entry{Step: BeginsDelete}},
		{"Request.Name", Entry{Step: SetsName}},
		{"Request.Body", Entry{Step: SetsBody}},
		{"Request.Do Request.DoRaw Request.Stream Request.Watch", Entry{Step: Sends}},
		{`Request.AbsPath Request.BackOff* Request.MaxRetries Request.Namespace* Request.*Param* Request.Prefix Request.RequestURI
			Request.Resource Request.SetHeader Request.SubResource Request.Suffix Request.Throttle Request.Timeout Request.UseProtobuf*
			Request.WarningHandler* Result.ContentType Result.StatusCode Result.WasCreated`, Entry{Step: Continues}},
		{"Result.Into", Entry{Step: DecodesReply, Data: Decodes}},
		{"Result.Error Result.Get Result.Raw", Entry{Step: ReturnsReply}},
		{"InClusterConfig", Entry{StartUp: true}},
	}},
	{paths: "k8s.io/client-go/kubernetes/typed/core/v1", rows: []row{
		{"EventExpansion.Search*", Entry{Work: APIRead}},
		{"PodExpansion.GetLogs", Entry{Step: BeginsGet}},
	}},
	{paths: "k8s.io/client-go/discovery", rows: []row{
		{`*.ServerGroups* *.ServerPreferred* *.ServerResources* *.ServerVersion* *.GroupsAndMaybeResources* *.OpenAPISchema*
			IsResourceEnabled MatchesServerVersion Server*`, Entry{Work: APIRead, WorkIf: UnlessCached}},
	}},
	{paths: "k8s.io/client-go/restmapper", rows: []row{{"GetAPIGroupResources*", Entry{Work: APIRead, WorkIf: UnlessCached}}}},
	{paths: "k8s.io/client-go/tools/watch", rows: []row{
		{"Until UntilWithoutRetry", Entry{Data: PassesEvents}},
		{"Until*", Entry{Work: Polling}},
		{"RetryWatcher.ResultChan", Entry{Data: Watches}},
	}},
	{paths: "k8s.io/client-go/tools/watch", unpinned: "before v0.21", rows: []row{{"ListWatchUntil", Entry{Work: Polling}}}},
	{paths: "k8s.io/client-go/tools/pager", rows: []row{
		{"ListPager.*", Entry{Work: APIRead}},
		{"ListPager.EachListItem*", Entry{Calls: untilError(3)}},
	}},
	{paths: "k8s.io/client-go/tools/record k8s.io/client-go/tools/events", rows: []row{{everything, Entry{Effect: Records}}}},
	{paths: "k8s.io/client-go/tools/clientcmd", rows: []row{{"BuildConfigFromFlags LoadFromFile WriteToFile", Entry{Work: FileIO}}}},
	{paths: "k8s.io/client-go/tools/remotecommand", unpinned: "its dependencies", rows: []row{
		{"Executor.Stream*", Entry{Work: APIRequest}},
	}},
	{paths: "k8s.io/client-go/util/flowcontrol", rows: []row{{"RateLimiter.Accept RateLimiter.Wait", Entry{Work: Sleep}}}},
}
