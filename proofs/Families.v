(* Exponential families: their members, the conjugate of the log partition function, and the convex core. *)
From Coq Require Import Lra ClassicalEpsilon.
From Verify Require Export Measures.
From Verify Require Import Inequalities.
Import ListNotations.
Open Scope R_scope.

Lemma supremum_is_lub values v : is_lub values v -> supremum values = v.
Proof.
  intros least. apply (is_lub_u values); [|assumption]. unfold supremum. apply epsilon_spec. now exists v.
Qed.

(* x ln x lies above its tangents. *)
Lemma entropy_above_tangent p m : 0 <= p -> 0 < m -> p * ln m + p - m <= p * ln p.
Proof.
  intros [positive | <-] ?; [|lra].
  destruct (gibbs_pointwise p m) as [bound _]; try lra. rewrite ln_quotient in bound by assumption. lra.
Qed.

Lemma entropy_of_part p s m : 0 <= p -> 0 < s -> s * p <= m -> s * p * (ln p + ln s) <= s * p * ln m.
Proof.
  intros [positive | <-] ? part; [|lra]. rewrite <- ln_mult by assumption.
  apply Rmult_le_compat_l; [nra | apply ln_monotone; nra].
Qed.

Lemma entropy_of_mixture p q s : 0 <= p -> 0 <= q -> 0 < s < 1 ->
  let m := (1 - s) * p + s * q in
  (1 - s) * (p * (ln p + ln (1 - s))) + s * (q * (ln q + ln s)) <= m * ln m
  <= (1 - s) * (p * ln p) + s * (q * ln q).
Proof.
  intros p_nonneg q_nonneg weight m. split.
  - assert ((1 - s) * p * (ln p + ln (1 - s)) <= (1 - s) * p * ln m)
      by (apply entropy_of_part; unfold m; nra).
    assert (s * q * (ln q + ln s) <= s * q * ln m) by (apply entropy_of_part; unfold m; nra).
    unfold m in *. lra.
  - destruct (Rlt_le_dec 0 m) as [positive | zero].
    + pose proof (entropy_above_tangent p m p_nonneg positive).
      pose proof (entropy_above_tangent q m q_nonneg positive).
      replace (m * ln m) with ((1 - s) * (p * ln m + p - m) + s * (q * ln m + q - m)) by (unfold m; ring).
      apply Rplus_le_compat; apply Rmult_le_compat_l; lra.
    + unfold m in *. assert (p = 0) as -> by nra. assert (q = 0) as -> by nra. lra.
Qed.

Section Family.
  Variable f : family.
  Implicit Types (b c x y : point f) (xs : list (point f)) (law : measure (sample f)).

  (** The log likelihood is affine in the data *)

  Lemma log_likelihood_between b x0 x1 s :
    log_likelihood f b (add (scale (1 - s) x0) (scale s x1))
    = (1 - s) * log_likelihood f b x0 + s * log_likelihood f b x1.
  Proof. unfold log_likelihood. rewrite dot_add_r, !dot_scale_r. ring. Qed.

  Lemma log_likelihood_total b xs :
    total (over xs (log_likelihood f b)) = INR (length xs) * log_likelihood f b (average xs).
  Proof. unfold log_likelihood. rewrite total_minus, total_const, total_dot. ring. Qed.

  Lemma log_likelihood_average b xs : xs <> [] ->
    log_likelihood f b (average xs) = total (over xs (log_likelihood f b)) / INR (length xs).
  Proof. intros some%length_positive. rewrite log_likelihood_total. field. lra. Qed.

  Lemma integrates_dot law b :
    has_mean f law -> integrates law (fun t => dot b (statistic f t)) (dot b (mean_of f law)).
  Proof.
    intros finite. apply integrates_total. intros k _. apply integrates_scale, integrates_intro, finite.
  Qed.

  Lemma integrates_log_likelihood law b : is_probability law -> has_mean f law ->
    integrates law (fun t => log_likelihood f b (statistic f t)) (log_likelihood f b (mean_of f law)).
  Proof. intros. apply integrates_minus; [apply integrates_dot | apply integrates_const]; assumption. Qed.

  (** Members *)

  Lemma dot_statistic_measurable b : measurable (reference (sample f)) (fun t => dot b (statistic f t)).
  Proof. unfold dot. auto using statistic_measurable with measurable. Qed.

  Lemma member_positive b t : 0 < member f b t.
  Proof. apply exp_pos. Qed.

  Lemma ln_member b t : ln (member f b t) = log_likelihood f b (statistic f t).
  Proof. apply ln_exp. Qed.

  Lemma integrates_ln_member law b : is_probability law -> has_mean f law ->
    integrates law (fun t => ln (member f b t)) (log_likelihood f b (mean_of f law)).
  Proof.
    intros. eapply integrates_ext; [now apply integrates_log_likelihood | | reflexivity].
    intros t _. now rewrite ln_member.
  Qed.

  Lemma member_is_measure b : is_measure (member f b).
  Proof.
    split; [|intros; apply exp_nonneg].
    unfold member, log_likelihood. auto using dot_statistic_measurable with measurable.
  Qed.

  Lemma member_is_probability b : is_parameter f b -> is_probability (member f b).
  Proof.
    intros [finite positive]. split; [apply member_is_measure|].
    apply integrates_intro, (integrates_scale _ (/ partition f b)) in finite.
    apply (integrates_transfer _ _ _ _ _ _ finite).
    - intros t. unfold member, log_likelihood, log_partition, base.
      rewrite exp_minus, exp_ln by assumption. field. lra.
    - apply Rinv_l, Rgt_not_eq, positive.
  Qed.

  Lemma KL_members b c x : is_parameter_of f x b ->
    has_finite_KL (member f b) (member f c) /\
    KL (member f b) (member f c) = log_likelihood f b x - log_likelihood f c x.
  Proof.
    intros (probability%member_is_probability & finite & <-).
    apply KL_by_log_ratio with (g := fun t => ln (member f b t) - ln (member f c t)).
    - apply member_is_measure.
    - intros t _. auto using member_positive.
    - apply integrates_minus; now apply integrates_ln_member.
  Qed.

  Lemma canonical_spec y : mean_range f y -> is_parameter_of f y (canonical f y).
  Proof. apply epsilon_spec. Qed.

  Lemma canonical_is_parameter y : mean_range f y -> is_parameter f (canonical f y).
  Proof. apply canonical_spec. Qed.

  Lemma P_is_probability y : mean_range f y -> is_probability (P f y).
  Proof. intros. now apply member_is_probability, canonical_is_parameter. Qed.

  Lemma P_has_mean y : mean_range f y -> has_mean f (P f y) /\ mean_of f (P f y) = y.
  Proof. apply canonical_spec. Qed.

  (** The conjugate at a mean *)

  Lemma parameter_maximizes b c x :
    is_parameter_of f x b -> is_parameter f c -> log_likelihood f c x <= log_likelihood f b x.
  Proof.
    intros fitted other. destruct (KL_members b c x fitted) as [finite value].
    apply KL_nonneg in finite; [lra | apply member_is_probability, fitted | now apply member_is_probability].
  Qed.

  Lemma conjugate_at_parameter b x : is_parameter_of f x b -> conjugate f x = log_likelihood f b x.
  Proof.
    intros fitted. apply supremum_is_lub. split.
    - intros v (c & other & ->). now apply parameter_maximizes.
    - intros v bound. apply bound. exists b. split; [apply fitted | reflexivity].
  Qed.

  Lemma conjugate_at_mean x : mean_range f x -> conjugate f x = log_likelihood f (canonical f x) x.
  Proof. intros. now apply conjugate_at_parameter, canonical_spec. Qed.

  Lemma D_self y : mean_range f y -> D f y y = 0.
  Proof. intros. unfold D. rewrite conjugate_at_mean by assumption. ring. Qed.

  Theorem KL_is_D x y : mean_range f x -> has_finite_KL (P f x) (P f y) /\ KL (P f x) (P f y) = D f x y.
  Proof. intros. unfold D. rewrite conjugate_at_mean by assumption. now apply KL_members, canonical_spec. Qed.

  (** The core *)

  Lemma radon_nikodym_base law t : radon_nikodym law (base f) t = law t.
  Proof. rewrite radon_nikodym_quotient. unfold base. field. Qed.

  Lemma has_finite_KL_base law : has_finite_KL law (base f) <-> is_integrable law (fun t => ln (law t)).
  Proof.
    split.
    - intros [_ finite]. revert finite. apply is_integrable_ext. intros t _. now rewrite radon_nikodym_base.
    - intros finite. split; [unfold is_dominated, base; intros; lra|].
      revert finite. apply is_integrable_ext. intros t _. now rewrite radon_nikodym_base.
  Qed.

  Lemma mean_range_core x : mean_range f x -> core f x.
  Proof.
    intros (b & probability%member_is_probability & finite & fitted). exists (member f b).
    split; [assumption|]. split; [|now split]. apply has_finite_KL_base. now apply integrates_ln_member.
  Qed.

  (* By Gibbs' inequality against each member, a law with mean x gives the bound KL(law‖base). *)
  Lemma core_bounded x : core f x -> bound (log_likelihoods f x).
  Proof.
    intros (law & probability & finite%has_finite_KL_base & has_mean & <-).
    exists (integrate law (fun t => ln (law t))). intros v (b & parameter%member_is_probability & ->).
    pose proof (integrates_minus _ _ _ _ _ (integrates_intro _ _ finite)
                  (integrates_log_likelihood law b probability has_mean)) as divergence.
    apply (gibbs_by_log_ratio law (member f b)) in divergence; [lra | assumption.. |].
    intros t _. rewrite ln_member. auto using member_positive.
  Qed.

  Lemma conjugate_is_lub x : has_conjugate f x -> is_lub (log_likelihoods f x) (conjugate f x).
  Proof. apply epsilon_spec. Qed.

  Lemma core_has_conjugate b x : is_parameter f b -> core f x -> has_conjugate f x.
  Proof.
    intros parameter bounded%core_bounded.
    destruct (completeness _ bounded) as [v least]; [now exists (log_likelihood f b x), b | now exists v].
  Qed.

  Lemma mean_has_conjugate x : mean_range f x -> has_conjugate f x.
  Proof.
    intros. apply (core_has_conjugate (canonical f x)); auto using canonical_is_parameter, mean_range_core.
  Qed.

  Lemma has_conjugate_parameter x : has_conjugate f x -> exists b, is_parameter f b.
  Proof.
    intros (v & _ & least). apply NNPP. intros none. enough (v <= v - 1) by lra.
    apply least. intros u (b & parameter & _). contradict none. now exists b.
  Qed.

  Lemma log_likelihood_le_conjugate b x :
    is_parameter f b -> core f x -> log_likelihood f b x <= conjugate f x.
  Proof. intros. apply conjugate_is_lub; [now apply (core_has_conjugate b) | now exists b]. Qed.

  Lemma conjugate_le x v :
    has_conjugate f x -> (forall b, is_parameter f b -> log_likelihood f b x <= v) -> conjugate f x <= v.
  Proof. intros finite below. apply (conjugate_is_lub x finite). intros u (b & ? & ->). now apply below. Qed.

  Theorem D_nonneg x y : core f x -> mean_range f y -> 0 <= D f x y.
  Proof.
    intros inside parameter%canonical_is_parameter. unfold D.
    pose proof (log_likelihood_le_conjugate _ x parameter inside). lra.
  Qed.

  (* Mix two laws that have these means. The mixture's entropy lies between two integrable functions. *)
  Theorem core_convex x0 x1 s :
    core f x0 -> core f x1 -> 0 <= s <= 1 -> core f (add (scale (1 - s) x0) (scale s x1)).
  Proof.
    intros first second weight.
    assert (s = 0 \/ s = 1 \/ 0 < s < 1) as [-> | [-> | inner]] by lra.
    { rewrite (vector_ext (add _ _) x0); [assumption | intros; unfold add, scale; ring]. }
    { rewrite (vector_ext (add _ _) x1); [assumption | intros; unfold add, scale; ring]. }
    destruct first as (p & p_probability & p_finite%has_finite_KL_base & p_mean & <-).
    destruct second as (q & q_probability & q_finite%has_finite_KL_base & q_mean & <-).
    pose proof (proj2 (proj1 p_probability)) as p_nonneg.
    pose proof (proj2 (proj1 q_probability)) as q_nonneg.
    pose proof (fun k => integrates_mixture p q _ (1 - s) s _ _
                           (integrates_intro _ _ (p_mean k)) (integrates_intro _ _ (q_mean k))) as means.
    exists (fun t => (1 - s) * p t + s * q t). split; [split; [split|] | split; [|split]].
    - auto with measurable.
    - intros t. specialize (p_nonneg t). specialize (q_nonneg t). nra.
    - apply (integrates_ext _ (fun _ => 1) _ ((1 - s) * 1 + s * 1)); [| easy | ring].
      apply integrates_mixture; now apply integrates_const.
    - apply has_finite_KL_base.
      refine (integrable_between _ _ _ _ _ _ _
                (fun t => entropy_of_mixture _ _ s (p_nonneg t) (q_nonneg t) inner)).
      + auto with measurable.
      + apply integrable_plus; apply integrable_scale, is_integrable_plus; trivial;
          now apply integrates_const.
      + apply integrable_plus; now apply integrable_scale.
    - intros k. apply means.
    - apply vector_ext. intros k. apply means.
  Qed.

  Theorem core_average xs : xs <> [] -> each xs (core f) -> core f (average xs).
  Proof.
    induction xs as [|x xs IH]; [easy|]. intros some [first rest]%each_cons.
    destruct xs as [|x' xs]; [now rewrite average_single|].
    change (core f (average ([x] ++ x' :: xs))). rewrite average_app, average_single by easy.
    apply core_convex; [assumption | now apply IH | now apply share_bounds].
  Qed.

  Theorem conjugate_convex b x0 x1 s : is_parameter f b -> core f x0 -> core f x1 -> 0 <= s <= 1 ->
    conjugate f (add (scale (1 - s) x0) (scale s x1)) <= (1 - s) * conjugate f x0 + s * conjugate f x1.
  Proof.
    intros. apply conjugate_le; [apply (core_has_conjugate b); auto using core_convex|].
    intros c parameter. rewrite log_likelihood_between.
    apply Rplus_le_compat; apply Rmult_le_compat_l; (lra || now apply log_likelihood_le_conjugate).
  Qed.

  Theorem conjugate_average b xs : is_parameter f b -> xs <> [] -> each xs (core f) ->
    conjugate f (average xs) <= total (over xs (conjugate f)) / INR (length xs).
  Proof.
    intros ? some inside. apply conjugate_le; [apply (core_has_conjugate b); auto using core_average|].
    intros c parameter. rewrite log_likelihood_average by assumption. apply Rmult_le_compat_r.
    - left. now apply Rinv_0_lt_compat, length_positive.
    - apply total_monotone. auto using log_likelihood_le_conjugate.
  Qed.
End Family.

#[export] Hint Resolve statistic_measurable dot_statistic_measurable : measurable.
#[export] Hint Extern 1 (measurable _ (fun _ => D _ _ _)) =>
  apply divergence_measurable; trivial : measurable.
