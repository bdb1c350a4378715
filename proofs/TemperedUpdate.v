(* The tempered update q = g·π, where g = exp(−w·loss)/Z, is a probability with the null sets of π.
   No proof here needs w > 0. The claims have that hypothesis because the text has it. *)
From Coq Require Import Lra.
From Verify Require Export Measures.
Open Scope R_scope.

(** Events *)

Section Events.
  Context {S : space} (nu : measure S) (event : outcome S -> R).
  Hypothesis indicator : is_event event.

  Lemma event_range t : 0 <= event t <= 1.
  Proof. destruct (proj2 indicator t); lra. Qed.

  Lemma event_integrable : is_probability nu -> is_integrable nu event.
  Proof.
    intros (measure & finite & _). apply (is_integrable_dominated nu event (fun _ => 1)); trivial.
    - apply indicator.
    - intros t _. apply event_range.
  Qed.

  Lemma event_positive_iff : is_probability nu ->
    (integrate nu event > 0 <-> ~ almost_everywhere (reference S) (fun t => nu t * event t = 0)).
  Proof.
    intros probability. pose proof (event_integrable probability) as finite.
    assert (nonneg : forall t, 0 <= nu t * event t).
    { intros t. apply Rmult_le_pos; [apply probability | apply event_range]. }
    rewrite <- (integral_zero_iff _ _ _ finite nonneg).
    pose proof (integral_nonneg _ _ finite nonneg). unfold integrate. lra.
  Qed.
End Events.

(** One update *)

Section Update.
  Context {S : space} {prior : measure S} {loss : outcome S -> R} {w : R}.
  Hypotheses (probability : is_probability prior) (finite_Z : has_normalizer prior loss w).
  Local Notation Z := (normalizer prior loss w).
  Local Notation g := (factor (tempered prior loss w)).
  Local Notation q := (after (tempered prior loss w)).

  Lemma normalizer_positive : 0 < Z.
  Proof. apply expectation_positive; trivial. intros t _. apply exp_pos. Qed.

  Lemma update_exists : has_update (tempered prior loss w).
  Proof. exact (conj finite_Z normalizer_positive). Qed.

  Lemma factor_positive t : 0 < g t.
  Proof. apply Rdiv_lt_0_compat; [apply exp_pos | exact normalizer_positive]. Qed.

  Lemma ln_factor t : ln (g t) = - w * loss t - ln Z.
  Proof. unfold factor. now rewrite ln_quotient, ln_exp by (apply exp_pos || exact normalizer_positive). Qed.

  Lemma update_density t : q t = prior t * g t.
  Proof. reflexivity. Qed.

  Lemma update_zero_iff t : q t = 0 <-> prior t = 0.
  Proof. rewrite update_density. pose proof (factor_positive t). nra. Qed.

  Lemma update_is_probability : is_probability q.
  Proof.
    pose proof normalizer_positive.
    assert (integrates q (fun _ => 1) 1) as [finite one].
    { apply (integrates_transfer _ _ _ _ _ _ (integrates_scale _ (/ Z) _ _ (integrates_intro _ _ finite_Z))).
      - intros t. unfold after, factor, normalizer_of. simpl. field. lra.
      - fold Z. field. lra. }
    repeat split; trivial.
    - apply (measurable_ext _ (fun t => q t * 1)); [intros; ring | now apply integrable_measurable].
    - intros t. apply Rmult_le_pos; [apply probability | left; apply factor_positive].
  Qed.

  Lemma same_null_sets event : is_event event -> (integrate prior event > 0 <-> integrate q event > 0).
  Proof.
    intros indicator. rewrite !event_positive_iff by auto using update_is_probability.
    apply not_iff_compat. split; apply almost_everywhere_weaken; intros t; rewrite update_density;
      pose proof (factor_positive t); nra.
  Qed.
End Update.

(** The claims *)

Section Claims.
  Variables (S : space) (prior : measure S) (loss : outcome S -> R) (w : R).
  Local Notation u := (tempered prior loss w).
  Local Notation q := (after u).

  Theorem weighted_measure event :
    is_probability prior -> is_loss loss -> 0 < w -> is_event event -> has_normalizer prior loss w ->
    let inside t := event t * exp (- w * loss t) in
    let outside t := (1 - event t) * exp (- w * loss t) in
    is_integrable prior inside /\ is_integrable prior outside
    /\ integrate prior inside + integrate prior outside = normalizer prior loss w.
  Proof.
    intros [measure _] ? _ indicator finite_Z inside outside.
    assert (is_integrable prior inside /\ is_integrable prior outside) as [? ?].
    { split; apply (is_integrable_dominated _ _ (fun t => exp (- w * loss t))); unfold inside, outside;
        auto with measurable;
        intros t _; pose proof (event_range event indicator t); pose proof (exp_pos (- w * loss t)); nra. }
    repeat split; trivial. rewrite <- integrate_plus by assumption.
    apply integrate_ext. intros t _. unfold inside, outside. ring.
  Qed.

  Theorem update_normalized :
    is_probability prior -> is_loss loss -> 0 < w -> has_normalizer prior loss w ->
    has_update u /\ has_finite_mass q /\ mass q = 1.
  Proof. intros. split; [now apply update_exists | now apply update_is_probability]. Qed.

  Theorem update_density_positive theta :
    is_probability prior -> is_loss loss -> 0 < w -> has_normalizer prior loss w ->
    has_update u /\ factor u theta > 0.
  Proof. intros. split; [now apply update_exists | now apply factor_positive]. Qed.

  (* On the level set, 1 <= m·g. *)
  Theorem level_set_bound event m :
    is_probability prior -> is_loss loss -> 0 < w -> is_event event -> 1 <= m ->
    has_normalizer prior loss w ->
    let level_set t := when (factor u t >= 1 / m) (event t) 0 in
    has_update u /\ m <> 0 /\ is_integrable prior level_set /\ is_integrable q event
    /\ integrate prior level_set <= m * integrate q event.
  Proof.
    intros probability ? _ indicator ? finite_Z level_set. pose proof (proj1 probability) as measure.
    pose proof (event_integrable q event indicator (update_is_probability probability finite_Z)) as finite.
    assert (integrates prior (fun t => m * factor u t * event t) (m * integrate q event))
      as [finite_bound <-].
    { eapply integrates_transfer; [apply (integrates_scale _ m), integrates_intro, finite | | reflexivity].
      intros t. rewrite update_density. ring. }
    assert (below : everywhere prior (fun t => 0 <= level_set t <= m * factor u t * event t)).
    { intros t _. pose proof (factor_positive probability finite_Z t).
      assert (m * (1 / m) = 1) by (field; lra).
      unfold level_set. destruct (proj2 indicator t) as [-> | ->]; when_cases; nra. }
    assert (is_integrable prior level_set).
    { refine (is_integrable_dominated _ _ _ measure _ finite_bound below).
      unfold level_set, factor. simpl. auto with measurable. }
    split; [now apply update_exists|]. repeat split; trivial; [lra|].
    apply integrate_monotone; trivial. intros t inside. now apply below.
  Qed.

  (* Each direction of the equivalence asks anew that its two sides have values. *)
  Theorem update_equivalent event :
    is_probability prior -> is_loss loss -> 0 < w -> is_event event -> has_normalizer prior loss w ->
    is_integrable prior event /\ has_update u /\ is_integrable q event
    /\ (integrate prior event > 0 <-> integrate q event > 0).
  Proof.
    intros probability _ _ indicator finite_Z.
    pose proof (update_exists probability finite_Z).
    pose proof (event_integrable prior event indicator probability).
    pose proof (event_integrable q event indicator (update_is_probability probability finite_Z)).
    pose proof (same_null_sets probability finite_Z event indicator). tauto.
  Qed.
End Claims.
