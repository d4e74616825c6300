package kube

var apimachinery = []section{
	{paths: `k8s.io/api/... k8s.io/apimachinery/pkg/api/... k8s.io/apimachinery/pkg/apis/... k8s.io/apimachinery/pkg/conversion/...
		k8s.io/apimachinery/pkg/fields k8s.io/apimachinery/pkg/labels k8s.io/apimachinery/pkg/runtime/schema
		k8s.io/apimachinery/pkg/types k8s.io/apimachinery/pkg/util/sets k8s.io/apimachinery/third_party/...
		k8s.io/utils/pointer k8s.io/utils/ptr k8s.io/utils/strings/...`, rows: []row{
		{everything, Entry{Effect: Pure}},
	}},

	{paths: WaitPath, rows: []row{
		{"ExponentialBackoff", Entry{Retry: Retrier{Kind: Poll, Func: 1, Bounded: true}}},
		{"ExponentialBackoffWithContext", Entry{Retry: Retrier{Kind: Poll, Func: 2, Bounded: true}}},
		{"PollUntilContextTimeout", Entry{Retry: Retrier{Kind: Poll, Func: 4, Bounded: true, First: AsTold}}},
		{"PollUntilContextCancel DelayFunc.Until", Entry{Retry: Retrier{Kind: Poll, Func: 3, Limits: []int{0}, First: AsTold}}},
		{"Poll", Entry{Retry: Retrier{Kind: Poll, Func: 2, Limits: []int{1}, First: AfterInterval}}},
		{"PollImmediate", Entry{Retry: Retrier{Kind: Poll, Func: 2, Limits: []int{1}}}},
		{"PollWithContext", Entry{Retry: Retrier{Kind: Poll, Func: 3, Limits: []int{0, 2}, First: AfterInterval}}},
		{"PollImmediateWithContext", Entry{Retry: Retrier{Kind: Poll, Func: 3, Limits: []int{0, 2}}}},
		{"PollUntil", Entry{Retry: Retrier{Kind: Poll, Func: 1, Limits: []int{2}, First: AfterInterval}}},
		{"PollImmediateUntil", Entry{Retry: Retrier{Kind: Poll, Func: 1, Limits: []int{2}}}},
		{"PollUntilWithContext PollInfiniteWithContext", Entry{Retry: Retrier{Kind: Poll, Func: 2, Limits: []int{0}, First: AfterInterval}}},
		{"PollImmediateUntilWithContext PollImmediateInfiniteWithContext", Entry{Retry: Retrier{Kind: Poll, Func: 2, Limits: []int{0}}}},
		{"PollInfinite", Entry{Retry: Retrier{Kind: Poll, Func: 1, First: AfterInterval}}},
		{"PollImmediateInfinite", Entry{Retry: Retrier{Kind: Poll, Func: 1}}},
		{"ExponentialBackoff*", Entry{Work: Retrying}},
		{"Poll* DelayFunc.Until", Entry{Work: Polling}},
		{"Forever Until BackoffUntil JitterUntil NonSlidingUntil", Entry{Work: Polling, Root: RootUntil, Calls: repeatedly(0)}},
		{"UntilWithContext BackoffUntilWithContext JitterUntilWithContext NonSlidingUntilWithContext", Entry{
			Work: Polling, Root: RootUntil, Calls: repeatedly(1, whole(0)),
		}},
		{"Group.Start", Entry{Calls: joined(1)}},
		{"Group.StartWithChannel Group.StartWithContext", Entry{Calls: joined(2, whole(1))}},
		{"Group.Wait", Entry{Effect: Synchronizes}},
		{"ConditionFunc.WithContext", Entry{Aliases: sameValue}},
		{"ErrorInterrupted", Entry{NewError: true}},
		{"Interrupted", Entry{Errors: TestsOther}},
		{"NeverStop", Entry{Lifetime: NeverEnds}},
		{"ContextForChannel", Entry{Lifetime: LikeParent}},
	}},
	{paths: WaitPath, unpinned: "before v0.27", rows: []row{{"WaitFor*", Entry{Work: Polling}}}},

	{paths: APIErrorsPath, rows: []row{
		{"IsConflict", Entry{Errors: TestsConflict, Reason: ConflictReason}},
		{"IsNotFound", Entry{Reason: NotFound}},
		{"IsAlreadyExists", Entry{Reason: AlreadyExists}},
		{"Is*", Entry{Errors: TestsOther}},
		{"ReasonForError", Entry{Errors: GivesReason}},
		{"APIStatus.Status StatusError.Status", Entry{Errors: GivesStatus}},
		{"NewConflict", Entry{Errors: MakesConflict}},
		{"NewBadRequest NewInternalError", Entry{Errors: Flattens}},
		{"New*", Entry{NewError: true}},
	}},
	{paths: UtilErrorsPath, rows: []row{
		{"NewAggregate", Entry{Errors: Aggregates, Effect: Pure}},
		{"AggregateGoroutines", Entry{Calls: inParallel(0)}},
	}},
	{paths: UtilRuntimePath, rows: []row{
		{"HandleError*", Entry{Effect: HandlesError}},
		{"RecoverFromPanic", Entry{Effect: Recovers}}, // unlike HandleCrash, which panics again
	}},
	{paths: "k8s.io/apimachinery/pkg/util/net", rows: []row{
		{"IsConnection* IsHTTP2ConnectionLost IsNoRoutesError IsProbableEOF IsTimeout", Entry{Errors: TestsOther}},
	}},

	{paths: MetaV1Path, rows: []row{
		{"ObjectMeta.GetObjectMeta ObjectMetaAccessor.GetObjectMeta TypeMeta.GetObjectKind", Entry{Aliases: sameValue}},
		{"SingleObject", Entry{Informer: SelectsOne}},
		{"GetControllerOfNoCopy", Entry{Aliases: []Alias{{From: "*.ObjectMeta.OwnerReferences.[].&"}}}},
		{"GetControllerOf*", Entry{Metadata: MetadataUse{Field: ControllerField, Returns: true}}},
		{"IsControlledBy", Entry{Metadata: MetadataUse{Field: ControllerField}}},
		{"HasAnnotation", Entry{Metadata: MetadataUse{Field: "Annotations"}}},
		{"HasLabel", Entry{Metadata: MetadataUse{Field: "Labels"}}},
		{"SetMetaDataAnnotation", Entry{Mutates: []Mutation{{0, "*.Annotations.[]"}}}},
		{"SetMetaDataLabel", Entry{Mutates: []Mutation{{0, "*.Labels.[]"}}}},
		{"ResetObjectMetaForStatus", Entry{Mutates: []Mutation{{0, "*.ObjectMeta"}}}},
		{"AddLabelToSelector", Entry{Mutates: []Mutation{{0, "*.MatchLabels.[]"}}}},
		{"TypeMeta.SetGroupVersionKind", Entry{Mutates: []Mutation{{0, "*.Kind"}}}},
		{"Type.SetAPIVersion", Entry{Mutates: []Mutation{{0, "*.TypeMeta.APIVersion"}}}},
		{"Type.SetKind", Entry{Mutates: []Mutation{{0, "*.TypeMeta.Kind"}}}},
	}},
	{paths: unstructuredPath, rows: []row{
		{"Nested*", Entry{Data: Navigates}},
		{"NestedFieldNoCopy", Entry{Aliases: anElement}},
		{"SetNested* RemoveNestedField", Entry{Mutates: firstElements}},
		{"Unstructured.Set*", Entry{Mutates: []Mutation{{0, "*.Object.[]"}}}},
		{"Unstructured.UnmarshalJSON", Entry{Mutates: firstPointee}},
		{"Unstructured.GetObjectKind", Entry{Aliases: sameValue}},
		{"Unstructured.UnstructuredContent", Entry{Aliases: []Alias{{From: "*.Object"}}, Data: Copies}},
		{"Unstructured*.EachListItem*", Entry{Calls: untilError(1, elementOf(0))}},
	}},
	{paths: "k8s.io/apimachinery/pkg/api/meta", rows: []row{
		{"Accessor", Entry{Aliases: sameValue, Object: ReturnsSame}},
		{"Accessor CommonAccessor TypeAccessor", Entry{Fails: OnType, Tombstones: Rejected}},
		{"ExtractList* ListAccessor", Entry{Fails: OnType}},
		{"EachListItem*", Entry{Calls: untilError(1, elementOf(0))}},
		{"IsAmbiguousError IsNoMatchError", Entry{Errors: TestsOther}},
		{"FindStatusCondition", Entry{Aliases: []Alias{{From: "[].&"}}}},
		{"SetStatusCondition", Entry{Mutates: []Mutation{{0, "*.[]"}}}},
		{"RemoveStatusCondition", Entry{Mutates: firstPointee}},
		{"SetList", Entry{Mutates: []Mutation{{0, "*.Items"}}}},
		{"MetadataAccessor.Labels", Entry{Aliases: []Alias{{Operand: 1, From: "*.ObjectMeta.Labels"}}}},
		{"MetadataAccessor.Annotations", Entry{Aliases: []Alias{{Operand: 1, From: "*.ObjectMeta.Annotations"}}}},
		{"MetadataAccessor.SetLabels", Entry{Mutates: []Mutation{{1, "*.ObjectMeta.Labels"}}}},
		{"MetadataAccessor.SetAnnotations", Entry{Mutates: []Mutation{{1, "*.ObjectMeta.Annotations"}}}},
	}},
	{paths: resourcePath, rows: []row{
		{"MustParse", Entry{Variant: "ParseQuantity"}},
		{"MustParse ParseQuantity", Entry{Fails: OnQuantity}},
		{"Quantity.Add Quantity.Mul Quantity.Neg Quantity.RoundUp Quantity.Set* Quantity.Sub", Entry{Mutates: firstPointee}},
	}},

	{paths: "k8s.io/apimachinery/pkg/runtime", rows: []row{
		{"*nstructuredConverter.ToUnstructured DeepCopyJSON", Entry{Object: ReturnsCopy}},
		{"*nstructuredConverter.FromUnstructured Scheme.Convert", Entry{Object: CopiesInto}},
		{"*nstructuredConverter.FromUnstructured*", Entry{Mutates: thirdPointee, Work: Conversion}},
		{"ObjectConvertor.Convert Scheme.Convert", Entry{Mutates: thirdPointee, Work: Conversion, WorkIf: OnUnstructured}},
		{"ObjectDefaulter.Default Scheme.Default", Entry{Mutates: secondPointee}},
		{"DecodeInto", Entry{Mutates: thirdPointee}},
		{"Decoder.Decode", Entry{Data: Decodes}},
		{"DeepCopyJSON*", Entry{Data: Copies}},
		{"Object.GetObjectKind", Entry{Aliases: sameValue}},
		{"Unstructured.UnstructuredContent", Entry{Aliases: []Alias{{From: "*.Object"}}, Data: Copies}},
		{"Unstructured.SetUnstructuredContent", Entry{Mutates: []Mutation{{0, "*.Object"}}}},
		{"Unstructured.EachListItem*", Entry{Calls: untilError(1, elementOf(0))}},
	}},
	{paths: "k8s.io/apimachinery/pkg/runtime/schema", rows: []row{
		{"ObjectKind.SetGroupVersionKind", Entry{Mutates: []Mutation{{0, "*.Kind"}}}},
	}},
	{paths: "k8s.io/apimachinery/pkg/util/json k8s.io/apimachinery/pkg/util/yaml sigs.k8s.io/json sigs.k8s.io/yaml", rows: []row{
		{"Marshal", Entry{Object: ReturnsCopy, Effect: Pure}},
		{"Unmarshal UnmarshalStrict UnmarshalCaseSensitivePreserveInts", Entry{Object: CopiesInto, Mutates: secondPointee, Effect: Pure}},
		{"*Decoder.Decode", Entry{Mutates: secondPointee}},
	}},
	{paths: "k8s.io/apimachinery/pkg/util/strategicpatch", rows: []row{{"CreateTwoWayMergePatch", Entry{Object: ReturnsDifference, Effect: Pure}}}},
	{paths: watchPath, rows: []row{{"Interface.ResultChan", Entry{Data: Watches}}}},
	{paths: "k8s.io/apimachinery/pkg/fields", rows: []row{{"Parse*", Entry{Fails: OnTextButNames}}}},
	{paths: "k8s.io/apimachinery/pkg/labels", rows: []row{{"Everything", Entry{SelectsAll: true}}}},
	{paths: "k8s.io/apimachinery/pkg/util/sets", rows: []row{
		{"Set.Has String.Has", Entry{Data: Validates}},
		{"Insert *.Clear *.Delete *.Insert *.PopAny", Entry{Mutates: firstElements}},
	}},
	{paths: "k8s.io/apimachinery/pkg/util/validation", rows: []row{{"Is*", Entry{Data: Validates}}}},
	{paths: "k8s.io/apimachinery/third_party/forked/golang/reflect", rows: []row{{"Equalities.Deep*", Entry{Data: Compares}}}},

	{paths: "k8s.io/utils/ptr", rows: []row{
		{"To", Entry{Aliases: []Alias{{At: "*"}}, Data: Copies}},
		{"Deref", Entry{Aliases: []Alias{{From: "*"}}, Data: Copies}},
	}},
	{paths: "k8s.io/utils/keymutex", rows: []row{
		{"KeyMutex.LockKey", Entry{Effect: Locks}},
		{"KeyMutex.UnlockKey", Entry{Effect: Unlocks}},
	}},
	{paths: "k8s.io/utils/clock", rows: []row{
		{"Clock.Sleep RealClock.Sleep", Entry{Work: Sleep}},
		{"Timer.Stop", Entry{Clock: StopsTimer}},
		{"RealClock.AfterFunc WithDelayedExecution.AfterFunc", Entry{Calls: later(2)}},
	}},
}
