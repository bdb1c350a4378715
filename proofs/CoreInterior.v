(* Every finite mean of a member lies in the relative interior of the convex core. *)
From Coq Require Import Lra.
From Verify Require Export Families.
Open Scope R_scope.

Section Integrals.
  Context {S : space}.
  Implicit Types (nu : measure S) (g w : outcome S -> R).

  Lemma is_integrable_bounded_factor nu w g c :
    measurable (reference S) w -> (forall t, Rabs (w t) <= c) -> is_integrable nu g ->
    is_integrable nu (fun t => w t * g t).
  Proof.
    intros borel bounded finite. apply (integrable_ext _ (fun t => w t * (nu t * g t))); [intros; ring|].
    apply (integrable_dominated _ _ _ (fun t => c * Rabs (nu t * g t))).
    - apply measurable_mult; [assumption | now apply integrable_measurable].
    - now apply integrable_scale, integrable_abs.
    - intros t. rewrite Rabs_mult. auto using Rmult_le_compat_r, Rabs_pos.
  Qed.

  Lemma integrate_null nu g :
    is_integrable nu g -> almost_everywhere (reference S) (fun t => g t = 0) -> integrate nu g = 0.
  Proof.
    intros finite null. set (h t := nu t * g t). pose proof (integrable_abs _ _ h finite) as size.
    assert (vanishes : forall k, integrable (reference S) k -> (forall t, 0 <= k t) ->
                                 (forall t, h t = 0 -> k t = 0) -> integral (reference S) k = 0).
    { intros k ? ? zero. apply integral_zero_iff; trivial. revert null. apply almost_everywhere_weaken.
      intros t is_zero. apply zero. unfold h. rewrite is_zero. ring. }
    pose proof (integral_plus _ _ h _ finite size) as sum. cbv beta in sum.
    rewrite (vanishes (fun t => h t + Rabs (h t))), (vanishes (fun t => Rabs (h t))) in sum;
      auto using integrable_plus; try (intros t; split_Rabs; lra).
    unfold integrate. fold h. lra.
  Qed.
End Integrals.

Section Family.
  Variable f : family.
  Implicit Types (law : measure (sample f)) (w : outcome (sample f) -> R).

  (* A factor between 1 and 3 keeps a law's mean and its divergence from the base finite. *)
  Lemma reweighted_in_core law w :
    is_probability law -> (forall t, 0 < law t) -> has_finite_KL law (base f) -> has_mean f law ->
    measurable (reference (sample f)) w -> (forall t, 1 <= w t <= 3) ->
    exists moved c, 0 < c /\ (forall t, moved t = law t * (c * w t)) /\
                    is_probability moved /\ has_mean f moved /\ core f (mean_of f moved).
  Proof.
    intros probability positive entropy%has_finite_KL_base finite borel range.
    assert (weighted : forall g, is_integrable law g -> is_integrable law (fun t => w t * g t)).
    { intros g. apply (is_integrable_bounded_factor _ _ _ 3 borel). intros t. specialize (range t).
      split_Rabs; lra. }
    assert (one : is_integrable law (fun _ => 1)) by apply probability.
    set (Z := integrate law (fun t => w t * 1)).
    assert (0 < Z). { apply expectation_positive; auto. intros t _. specialize (range t). lra. }
    assert (0 < / Z) by now apply Rinv_0_lt_compat.
    set (moved := (fun t => law t * (/ Z * w t)) : measure (sample f)).
    assert (transfer : forall g, is_integrable law g ->
                                 integrates moved g (/ Z * integrate law (fun t => w t * g t))).
    { intros g known%weighted%integrates_intro%(integrates_scale _ (/ Z)).
      apply (integrates_transfer _ _ _ _ _ _ known); [intros t; unfold moved; ring | reflexivity]. }
    assert (is_probability moved).
    { split; [split|].
      - unfold moved. auto with measurable.
      - intros t. specialize (range t). specialize (positive t). unfold moved. apply Rmult_le_pos; nra.
      - apply (integrates_ext _ _ _ _ _ (transfer _ one)); [easy | fold Z; field; lra]. }
    assert (has_mean f moved) by (intros k; apply transfer, finite).
    exists moved, (/ Z). do 4 (split; [trivial|]). exists moved. split; [assumption|]. split; [|now split].
    apply has_finite_KL_base, (is_integrable_ext _ (fun t => ln (law t) + (ln (/ Z) * 1 + ln (w t) * 1))).
    { intros t _. specialize (range t). unfold moved. rewrite !ln_mult by (trivial; nra). ring. }
    apply transfer, is_integrable_plus, is_integrable_plus; auto using is_integrable_scale.
    apply (is_integrable_bounded_factor _ _ _ (ln 3)); auto with measurable.
    intros t. specialize (range t). rewrite Rabs_pos_eq; [|rewrite <- ln_1]; apply ln_monotone; lra.
  Qed.

  (* The height of an observation over the hyperplane through x with normal u. *)
  Definition height (u x : point f) (t : outcome (sample f)) : R := dot u (statistic f t) - dot u x.

  Lemma integrates_height law u x : is_probability law -> has_mean f law ->
    integrates law (height u x) (dot u (mean_of f law) - dot u x).
  Proof. intros. apply integrates_minus; [now apply integrates_dot | now apply integrates_const]. Qed.

  (* Shifting mass from below the hyperplane to above it would move the mean past it, within the core. *)
  Lemma supporting_hyperplane_holds_all_mass law u :
    is_probability law -> (forall t, 0 < law t) -> has_finite_KL law (base f) -> has_mean f law ->
    (forall y, core f y -> dot u y <= dot u (mean_of f law)) ->
    almost_everywhere (reference (sample f)) (fun t => height u (mean_of f law) t = 0).
  Proof.
    intros probability positive entropy finite supports. set (h := height u (mean_of f law)).
    set (w t := when (0 < h t) 3 (when (h t < 0) 1 2)).
    destruct (reweighted_in_core law w) as (moved & c & ? & factor & is_law & is_finite & below%supports);
      trivial.
    { unfold w, h, height. auto with measurable. }
    { intros t. unfold w. when_cases; lra. }
    assert (spread : integrates law (fun t => Rabs (h t))
                       (/ c * (dot u (mean_of f moved) - dot u (mean_of f law)))).
    { pose proof (integrates_mixture _ _ h (/ c) (-2) _ _
                    (integrates_height moved u _ is_law is_finite)
                    (integrates_height law u _ probability finite)) as known.
      apply (integrates_transfer _ _ _ _ _ _ known); [|ring].
      intros t. rewrite factor. unfold w. when_cases; split_Rabs; try (field; lra); try lra.
      replace (h t) with 0 by lra. ring. }
    destruct spread as [spread value].
    assert (nonneg : forall t, 0 <= law t * Rabs (h t)) by auto using Rmult_le_pos, Rlt_le, Rabs_pos.
    assert (zero : integrate law (fun t => Rabs (h t)) = 0).
    { apply Rle_antisym; [|now apply integral_nonneg]. pose proof (Rinv_0_lt_compat c). nra. }
    apply integral_zero_iff in zero; trivial. revert zero. apply almost_everywhere_weaken.
    intros t. specialize (positive t). split_Rabs; nra.
  Qed.

  Theorem mean_range_in_core b : is_parameter f b -> has_mean f (member f b) ->
    has_mean f (member f b) /\ core_interior f (mean_of f (member f b)).
  Proof.
    intros parameter finite. split; [assumption|]. split; [apply mean_range_core; now exists b|].
    intros u supports y (law & probability & _ & has_mean_y & <-).
    pose proof (member_is_probability f b parameter).
    destruct (integrates_height law u (mean_of f (member f b)) probability has_mean_y) as [integrable value].
    rewrite integrate_null in value; [lra | assumption |].
    apply supporting_hyperplane_holds_all_mass; auto using member_positive.
    apply has_finite_KL_base. now apply integrates_ln_member.
  Qed.
End Family.
