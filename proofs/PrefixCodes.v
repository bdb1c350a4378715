(* Integer lengths with k ≤ 1 have a prefix code. Choose the words from the shortest to the longest: those
   chosen so far weigh less than 1, so they do not begin every word of the next length. *)
From Coq Require Import Lra Lia Classical Permutation.
From Verify Require Export Words.
Import ListNotations.
Open Scope R_scope.

(** A prefix code is uniquely decodable *)

Lemma no_empty_codeword words : (2 <= length words)%nat -> is_prefix_free words -> ~ In [] words.
Proof.
  intros two [distinct free] empty. destruct words as [|u [|v words]]; simpl in two; try lia.
  assert (u = [] /\ v = []) as [-> ->] by (split; apply (free [] _ empty); simpl; auto).
  apply NoDup_cons_iff in distinct. simpl in distinct. tauto.
Qed.

Lemma same_first_codeword words u v s t :
  is_prefix_free words -> In u words -> In v words -> u ++ s = v ++ t -> u = v.
Proof.
  intros [_ free] first second (rest & [[-> _] | [-> _]])%app_eq_app.
  - now rewrite (free v rest), app_nil_r.
  - now rewrite (free u rest), app_nil_r.
Qed.

Lemma prefix_code_decodes words :
  (2 <= length words)%nat -> is_prefix_free words -> is_uniquely_decodable words.
Proof.
  intros two free.
  assert (nonempty : forall a m, all_below (length words) (a :: m) -> encode words (a :: m) <> []).
  { intros a m [letter _]%each_cons [empty _]%app_eq_nil. apply (no_empty_codeword words two free).
    rewrite <- empty. now apply nth_In. }
  intros m. induction m as [|a m IH]; intros [|b m'] valid valid' same;
    [easy | now destruct (nonempty b m') | now destruct (nonempty a m) |].
  apply each_cons in valid as [? ?], valid' as [? ?]. simpl in same.
  assert (a = b) as <-.
  { apply (proj1 (NoDup_nth words []) (proj1 free)); eauto using same_first_codeword, nth_In. }
  apply app_inv_head in same. f_equal. auto.
Qed.

(** Choosing the words *)

Lemma free_word beta n words : (2 <= beta)%nat -> total (over words (weight beta)) < 1 ->
  exists w, In w (strings beta n) /\ forall u rest, In u words -> w <> u ++ rest.
Proof.
  intros base light. apply NNPP. intros none. apply (Rlt_not_le _ _ light).
  set (extensions u := over (strings beta (n - length u)) (app u)).
  rewrite <- (weight_of_strings beta n base).
  apply Rle_trans with (total (over (flat_map extensions words) (weight beta))).
  - apply total_of_part; auto using weight_nonneg, distinct_strings. intros w member.
    apply NNPP. intros missed. apply none. exists w. split; [assumption|]. intros u rest chosen ->.
    apply in_strings in member as [size [_ digits]%each_app]. rewrite app_length in size.
    apply missed, in_flat_map. exists u. split; [assumption|]. apply in_map, in_strings. split; [lia | easy].
  - rewrite total_flat_map. apply total_monotone. intros u _. unfold extensions.
    rewrite over_over, (total_ext _ _ _ (fun v _ => weight_app beta u v)), total_scale.
    rewrite weight_of_strings by assumption. lra.
Qed.

Lemma add_longest_word words w : is_prefix_free words -> each words (fun u => (length u <= length w)%nat) ->
  (forall u rest, In u words -> w <> u ++ rest) -> is_prefix_free (w :: words).
Proof.
  intros [distinct free] shorter new. split.
  - constructor; [|assumption]. intros chosen. apply (new w [] chosen). now rewrite app_nil_r.
  - intros u rest [<- | chosen] longer.
    + assert (bound : (length (w ++ rest) <= length w)%nat) by (destruct longer as [<- | ?]; auto).
      rewrite app_length in bound. apply length_zero_iff_nil. lia.
    + destruct longer as [same | ?]; [now apply new in same | eauto].
Qed.

Lemma longest_first (sizes : list nat) : sizes <> [] ->
  exists n others, Permutation sizes (n :: others) /\ each others (fun m => (m <= n)%nat).
Proof.
  induction sizes as [|a [|b sizes] IH]; [easy | now exists a, [] |]. intros _.
  destruct IH as (n & others & order & longest); [easy|]. destruct (Nat.le_ge_cases a n).
  - exists n, (a :: others). rewrite each_cons, order. auto using perm_swap.
  - exists a, (n :: others). rewrite each_cons, order. repeat split; auto. intros m ?%longest. lia.
Qed.

Lemma kraft_sum_reordered lengths others beta :
  Permutation lengths others -> kraft_sum lengths beta = kraft_sum others beta.
Proof. unfold kraft_sum. induction 1; simpl; lra. Qed.

Lemma prefix_words_exist beta (sizes : list nat) :
  (2 <= beta)%nat -> kraft_sum (over sizes INR) (INR beta) <= 1 ->
  exists words, over words (@length nat) = sizes /\ each words (all_below beta) /\ is_prefix_free words.
Proof.
  intros base. remember (length sizes) as count eqn:counted. revert sizes counted.
  induction count as [|count IH]; intros sizes counted fits.
  { destruct sizes; [|easy]. exists []. repeat split; [easy | constructor | easy]. }
  destruct (longest_first sizes) as (n & others & order & longest); [now intros ->|].
  rewrite (kraft_sum_reordered _ _ _ (Permutation_map INR order)) in fits.
  change (Rpower (INR beta) (- INR n) + kraft_sum (over others INR) (INR beta) <= 1) in fits.
  assert (0 < Rpower (INR beta) (- INR n)) by apply exp_pos.
  destruct (IH others) as (words & <- & digits & free);
    [apply Permutation_length in order; simpl in order; lia | lra |].
  destruct (free_word beta n words base) as (w & [<- ?]%in_strings & new).
  { unfold kraft_sum in fits. rewrite !over_over in fits. unfold weight. lra. }
  destruct (add_longest_word words w free (proj1 (each_over _ _ _) longest) new) as [distinct apart].
  (* Put the words back in the order of their letters. *)
  destruct (Permutation_map_inv (@length nat) (w :: words) order) as (ordered & -> & back).
  exists ordered. repeat split.
  - intros u. rewrite <- back. revert u. now apply each_cons.
  - now rewrite <- back.
  - intros u rest. rewrite <- !back. apply apart.
Qed.

(** Real lengths that are integers *)

Lemma length_nonneg lengths beta l : 1 < beta -> kraft_sum lengths beta <= 1 -> In l lengths -> 0 <= l.
Proof.
  intros base fits member. apply Rnot_lt_le. intros negative.
  pose proof (term_le_total lengths (fun l => Rpower beta (- l)) l (fun _ _ => exp_nonneg _) member) as term.
  assert (large : Rpower beta 0 < Rpower beta (- l)) by (apply Rpower_lt; lra).
  rewrite Rpower_O in large by lra. unfold kraft_sum in fits. lra.
Qed.

Lemma natural_lengths lengths :
  each lengths (fun l => 0 <= l /\ exists z, IZR z = l) -> exists sizes, over sizes INR = lengths.
Proof.
  induction lengths as [|l lengths IH]; [now exists []|].
  intros [(nonneg & z & <-) [sizes <-]%IH]%each_cons. exists (Z.to_nat z :: sizes). simpl.
  now rewrite INR_IZR_INZ, Z2Nat.id by now apply le_IZR.
Qed.

Lemma prefix_code_for_blocks lengths beta alphabet n :
  (2 <= beta /\ 2 <= alphabet /\ 1 <= n)%nat -> length lengths = (alphabet ^ n)%nat ->
  each lengths (fun l => exists z, IZR z = l) -> kraft_sum lengths (INR beta) <= 1 ->
  exists c, code_base c = beta /\ letters c = alphabet /\ block_size c = n /\ codeword_lengths c = lengths
            /\ is_prefix_free (codewords c) /\ is_uniquely_decodable (codewords c).
Proof.
  intros bounds count integers fits. pose proof (proj1 bounds) as base.
  destruct (natural_lengths lengths) as [sizes <-].
  { intros l member. eauto using length_nonneg, base_above_one. }
  destruct (prefix_words_exist beta sizes base fits) as (words & <- & digits & free).
  rewrite !over_length in count. exists (Build_code beta alphabet n words bounds count digits).
  rewrite over_over. do 5 (split; [easy|]). apply prefix_code_decodes; [|assumption].
  simpl. rewrite count. apply Nat.pow_gt_1; lia.
Qed.

Theorem kraft_code_exists : forall given : length_function,
  let lengths := letter_lengths given in
  let beta := length_base given in
  let are_integers := all_of (over lengths (fun l => IZR (Int_part l) = l)) in
  ((are_integers -> 0 < INR beta) -> are_integers /\ kraft_sum lengths (INR beta) <= 1) ->
  (2 <= beta /\ 2 <= length lengths)%nat /\ has_prefix_code lengths beta.
Proof.
  intros [beta lengths [base two]]. simpl. intros [integers fits]; [intros _; apply lt_0_INR; lia|].
  split; [easy|]. rewrite all_of_over in integers.
  destruct (prefix_code_for_blocks lengths beta (length lengths) 1) as [c built];
    [lia | now rewrite Nat.pow_1_r | intros l ?%integers; eauto | assumption |].
  exists c. tauto.
Qed.
